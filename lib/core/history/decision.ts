import type { ActionKind, DeciderKind, State, Verdict } from "../gate/lifecycle";

export const DECISIONS = ["released", "approved", "rejected", "blocked", "made", "none"] as const;
export type RecordedDecision = (typeof DECISIONS)[number];

/** The states of an action that was let go, whatever came of it. */
export const RAN_STATES = [
  "released",
  "settled",
  "failed",
  "unknown",
  "reversing",
  "undone",
] as const satisfies readonly State[];

/** The decision is a fact apart from the outcome: what expired was decided by nobody, or else approved. */
export function decisionOf(action: {
  kind: ActionKind;
  state: State;
  verdict: Verdict;
  deciderKind: DeciderKind | null;
}): RecordedDecision {
  if (action.state === "blocked" || action.state === "rejected") return action.state;
  if (action.kind === "console_change") return "made";
  if (action.verdict === "allow") return "released";
  return action.deciderKind ? "approved" : "none";
}

const RULES: Record<string, string> = {
  low_score: "for its low score",
  mode_off: "with the mode off",
  mode_observe: "in observe mode",
  observed_hold: "in observe mode, though it would not have passed",
  headless_approve: "with nobody present",
  will_stage: "to be staged for review",
};

export interface Authority {
  deciderKind: DeciderKind | null;
  deciderName: string | null;
  rule: string;
}

/** Follows “by”. Only a person is named without saying what they are. */
export function authorityOf({ deciderKind, deciderName, rule }: Authority): string {
  switch (deciderKind) {
    case "person":
      return deciderName ?? "a person";
    case "model":
      return deciderName ? `the model ${deciderName}` : "a model";
    case "grant":
      return deciderName ? `the grant “${deciderName}”` : "a grant";
    case "rule":
      return Object.hasOwn(RULES, rule) ? `the policy, ${RULES[rule]}` : "the policy";
    case null:
      return "nobody";
  }
}

export function describeDecision(action: Authority & { decision: RecordedDecision; state: State }): string {
  const { decision, state } = action;
  if (decision === "none") {
    if (state === "held") return "waiting for a person";
    return state === "expired" ? "nobody answered" : "ended before anyone decided";
  }
  const neverRan = state === "expired" || state === "cancelled";
  return `${decision} by ${authorityOf(action)}${neverRan ? ", but never ran" : ""}`;
}

/** An approval that took less than this was hardly read. */
export const QUICK_SECONDS = 3;
