import type { CanaryResult } from "@/lib/core/api/canary";
import { conclude } from "@/lib/core/canary/report";
import { inertLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db, transaction, type Tx } from "@/lib/services/db/client";

/** Ends a run and its job, unless it has ended already. */
export async function endCanaryRun(tx: Tx, actor: Actor, id: string, result: CanaryResult): Promise<void> {
  const outcome =
    result.status === "finished" ? { report: result.report } : { reason: inertLine(result.reason) };
  await tx.companionJob.deleteMany({ where: { id } });
  const [run] = await tx.canaryRun.updateManyAndReturn({
    where: { id, endedAt: null },
    data: { ...outcome, state: result.status, endedAt: await databaseNow(tx) },
  });
  if (!run) return;
  const { actionId, profileId, digest, policyVersion } = run;
  const event = { actor, actionId, content: outcome, facts: { trial: id, profile: profileId, digest } };
  if (result.status === "stopped") {
    await recordEvent(tx, { ...event, type: "trial.stopped" });
  } else {
    const { passed, totals } = conclude(result.report);
    const facts = { ...event.facts, ...totals, passed, policyVersion, taskSet: result.report.taskSet.sha256 };
    await recordEvent(tx, { ...event, type: "trial.finished", facts });
  }
}

export function stopCanaryRun(id: string, reason: string): Promise<void> {
  return transaction((tx) => endCanaryRun(tx, SYSTEM, id, { status: "stopped", reason }));
}

/** Stops those that are queued or running, and gives their number. */
export async function stopOpenCanaryRuns(tx: Tx, reason: string): Promise<number> {
  const open = await tx.canaryRun.findMany({ where: { state: { in: ["queued", "running"] } } });
  for (const { id } of open) await endCanaryRun(tx, SYSTEM, id, { status: "stopped", reason });
  return open.length;
}

/** Stops each run whose job's lease has run out. */
export async function stopAbandonedCanaryRuns(): Promise<void> {
  const abandoned = await db().$queryRaw<{ id: string }[]>`
    SELECT id FROM "CanaryRun" r WHERE state IN ('queued', 'running')
      AND NOT EXISTS (SELECT FROM "CompanionJob" WHERE id = r.id AND "expiresAt" > now())`;
  for (const { id } of abandoned) await stopCanaryRun(id, "The companion stopped answering.");
}
