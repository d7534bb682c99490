import type { TrialResult } from "@/lib/core/api/trials";
import { conclude } from "@/lib/core/canary/report";
import { inertLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db, transaction, type Tx } from "@/lib/services/db/client";
import type { Trial } from "@/lib/services/db/generated/client";

type OpenTrial = Pick<Trial, "id" | "actionId" | "state" | "profileId" | "digest" | "policyVersion">;

/** False if the trial has moved on since it was read. */
export async function endTrial(
  tx: Tx,
  trial: OpenTrial,
  actor: Actor,
  result: TrialResult,
): Promise<boolean> {
  const { id, actionId, state, profileId, digest, policyVersion } = trial;
  const outcome =
    result.status === "finished" ? { report: result.report } : { reason: inertLine(result.reason) };
  const { count } = await tx.trial.updateMany({
    where: { id, state },
    data: { ...outcome, state: result.status, endedAt: await databaseNow(tx) },
  });
  if (count === 0) return false;
  const event = { actor, actionId, content: outcome, facts: { trial: id, profile: profileId, digest } };
  if (result.status === "stopped") {
    await recordEvent(tx, { ...event, type: "trial.stopped" });
  } else {
    const { passed, totals } = conclude(result.report);
    const facts = { ...event.facts, ...totals, passed, policyVersion, taskSet: result.report.taskSet.sha256 };
    await recordEvent(tx, { ...event, type: "trial.finished", facts });
  }
  return true;
}

export async function stopTrial(trial: OpenTrial, reason: string): Promise<void> {
  await transaction((tx) => endTrial(tx, trial, SYSTEM, { status: "stopped", reason }));
}

/** Stops every queued and running trial, and gives their number. */
export async function stopOpenTrials(tx: Tx, reason: string): Promise<number> {
  const open = await tx.trial.findMany({ where: { state: { in: ["queued", "running"] } } });
  for (const trial of open) await endTrial(tx, trial, SYSTEM, { status: "stopped", reason });
  return open.length;
}

/** Stops the trials, queued ones too, of each companion whose lease has run out. */
export async function stopAbandonedTrials(): Promise<void> {
  const abandoned = await db().$queryRaw<OpenTrial[]>`
    SELECT t.id, t."actionId", t.state::text, t."profileId", t.digest, t."policyVersion"
    FROM "Trial" t JOIN "TrialLane" l ON l.id = t."laneId"
    WHERE t.state IN ('queued', 'running') AND l."leasedUntil" <= now()`;
  for (const trial of abandoned) await stopTrial(trial, "The companion stopped answering.");
}
