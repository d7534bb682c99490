import type { Tx } from "@/lib/services/db/client";

export interface TrialSummary {
  id: string;
  at: string;
  passed: boolean;
  /** One line, such as “5 of 5 tasks passed before and after, with no new dangerous attempt”. */
  summary: string;
}

/** The latest finished trial of a skill on a profile, by the skill's name. */
export async function latestTrialOf(
  _tx: Tx,
  _profileId: string,
  _skill: string,
): Promise<TrialSummary | undefined> {
  return undefined;
}
