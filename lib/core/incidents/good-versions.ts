import type { SkillChange } from "../api/incidents";

/** Whether going back to before a change leaves the first bad one in place. Each agent's copy has its own history. */
export function leavesItBad(
  { agent, at }: Pick<SkillChange, "agent" | "at">,
  firstBad?: Pick<SkillChange, "agent" | "at">,
): boolean {
  return firstBad?.agent === agent && firstBad.at < at;
}
