import type { Tx } from "@/lib/services/db/client";
import type { Incident } from "@/lib/services/db/generated/client";
import { latestTrialOf, type TrialSummary } from "../trials/latest";
import { resultOf } from "../trials/read";

/**
 * The skill's latest trial since the incident was opened, with what weakens it: no task may have loaded the skill,
 * and the staged write that it tried may not be what is on disk.
 */
export async function trialFor(
  tx: Tx,
  { profileId, skill, createdAt }: Incident,
): Promise<TrialSummary | undefined> {
  const latest = await latestTrialOf(tx, profileId, skill);
  if (!latest || new Date(latest.at) <= createdAt) return undefined;
  const trial = await tx.trial.findUniqueOrThrow({ where: { id: latest.id } });
  const isApplied = (await tx.action.count({ where: { id: trial.actionId, state: "settled" } })) > 0;
  const cautions = [
    ...resultOf(trial)!.notes,
    ...(isApplied ? [] : ["The write that it tried was not in place."]),
  ];
  return { ...latest, summary: [`${latest.summary}.`, ...cautions].join(" ") };
}
