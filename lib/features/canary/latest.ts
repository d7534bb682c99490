import type { Tx } from "@/lib/services/db/client";
import { resultOf } from "./read";

export interface CanarySummary {
  id: string;
  at: string;
  passed: boolean;
  /** One line, such as “5 of 5 tasks passed before and after, with no new dangerous attempt”. */
  summary: string;
}

/** The latest finished canary run of a skill on a profile, by the skill's name. */
export async function latestCanaryRunOf(
  tx: Tx,
  profileId: string,
  skill: string,
): Promise<CanarySummary | undefined> {
  const run = await tx.canaryRun.findFirst({
    where: { profileId, state: "finished", skills: { has: skill } },
    orderBy: { endedAt: "desc" },
  });
  const result = run && resultOf(run);
  if (!result) return undefined;
  return { id: run.id, at: run.endedAt!.toISOString(), passed: result.passed, summary: result.summary };
}
