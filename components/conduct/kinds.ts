import { type ConductRule, VIOLATIONS } from "@/lib/core/conduct/types";

export const HEURISTICS =
  "These checks are heuristics over text and tool calls. They never see an approval, so read a finding’s turn before you rely on it.";

export const KIND_LABELS: Record<ConductRule, string> = {
  SESSION_START_ORIENTATION_SKIP: "Skipped orientation",
  BACKGROUND_WITHOUT_VERIFICATION: "Unverified job",
  ACTING_BEFORE_APPROVAL: "Acted without a go-ahead",
  QUESTION_BURDEN_AFTER_ACTION: "Asked after acting",
};

/** Worst first. */
export const KINDS = (Object.keys(KIND_LABELS) as ConductRule[]).map((rule) => ({
  rule,
  label: KIND_LABELS[rule],
  severity: VIOLATIONS[rule],
}));
