import type { State } from "./lifecycle";

export const BASES = ["consent", "judgement", "mode"] as const;
export type Basis = (typeof BASES)[number];

/** A grant and a headless `approve` are a person's word, given beforehand. */
const BY_RULE: Partial<Record<string, Basis>> = {
  grant: "consent",
  headless_approve: "consent",
  low_score: "judgement",
  model_review: "judgement",
  will_stage: "judgement",
};

/** What the release of a call rests on. An adapter answers its agent's own prompt by it. */
export function basisOf(action: { state: State; verdict: string; rule: string }): Basis | undefined {
  if (action.state !== "released") return undefined;
  return action.verdict === "hold" ? "consent" : (BY_RULE[action.rule] ?? "mode");
}
