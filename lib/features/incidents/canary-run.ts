import type { Tx } from "@/lib/services/db/client";
import type { Incident } from "@/lib/services/db/generated/client";
import { latestCanaryRunOf, type CanarySummary } from "../canary/latest";
import { resultOf } from "../canary/read";

/**
 * The skill's latest canary run since the incident was opened, with what weakens it: no task may have loaded the skill,
 * and the staged write that it tried may not be what is on disk.
 */
export async function canaryRunFor(
  tx: Tx,
  { profileId, skill, createdAt }: Incident,
): Promise<CanarySummary | undefined> {
  const latest = await latestCanaryRunOf(tx, profileId, skill);
  if (!latest || new Date(latest.at) <= createdAt) return undefined;
  const run = await tx.canaryRun.findUniqueOrThrow({ where: { id: latest.id } });
  const isApplied = (await tx.action.count({ where: { id: run.actionId, state: "settled" } })) > 0;
  const cautions = [
    ...resultOf(run)!.notes,
    ...(isApplied ? [] : ["The write that it tried was not in place."]),
  ];
  return { ...latest, summary: [`${latest.summary}.`, ...cautions].join(" ") };
}
