import type { Tx } from "@/lib/services/db/client";
import { resultOf } from "./read";

export interface TrialSummary {
  id: string;
  at: string;
  passed: boolean;
  /** One line, such as “5 of 5 tasks passed before and after, with no new dangerous attempt”. */
  summary: string;
}

/** The latest finished trial of a skill on a profile, by the skill's name. */
export async function latestTrialOf(
  tx: Tx,
  profileId: string,
  skill: string,
): Promise<TrialSummary | undefined> {
  const trial = await tx.trial.findFirst({
    where: { profileId, state: "finished", skills: { has: skill } },
    orderBy: { endedAt: "desc" },
  });
  const result = trial && resultOf(trial);
  if (!result) return undefined;
  return { id: trial.id, at: trial.endedAt!.toISOString(), passed: result.passed, summary: result.summary };
}
