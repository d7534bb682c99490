import { countOf } from "@/lib/core/text/words";
import type { Job } from "@/lib/jobs/scheduler";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM } from "@/lib/services/auth/actor";
import { db, transaction } from "@/lib/services/db/client";
import { observedAgents } from "./report";

async function alertOnFirstDay({ id, name }: { id: string; name: string }): Promise<void> {
  await transaction(async (tx) => {
    await tx.$executeRaw`INSERT INTO "Observation" ("agentId", "startedAt") VALUES (${id}::uuid, now()) ON CONFLICT DO NOTHING`;
    const [due] = await tx.$queryRaw<{ startedAt: Date }[]>`
      UPDATE "Observation" SET "alertedAt" = now()
      WHERE "agentId" = ${id}::uuid AND "alertedAt" IS NULL AND "startedAt" <= now() - interval '1 day'
      RETURNING "startedAt"`;
    if (!due) return;
    const stopped = await tx.action.count({
      where: { agentId: id, rule: "observed_hold", createdAt: { gte: due.startedAt } },
    });
    const message = `${name} has been in observe mode for a day. ${countOf(stopped, "call")} would have been held or blocked. Its report is ready.`;
    await recordEvent(tx, {
      type: "grant.observe_report_ready",
      actor: SYSTEM,
      facts: { agent: id, stopped },
      alert: { key: `observed ${id}`, message },
    });
  });
}

/** Follows the policy, so that it also notices observe mode that was set by hand. */
export async function watchObservedAgents(): Promise<void> {
  const agents = await observedAgents();
  await db().observation.deleteMany({ where: { agentId: { notIn: agents.map(({ id }) => id) } } });
  for (const agent of agents) await alertOnFirstDay(agent);
}

export const OBSERVE_JOBS: Job[] = [
  { doing: "Checking on observed agents", everyMs: 60_000, work: watchObservedAgents },
];
