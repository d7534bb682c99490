export const ACTION_KINDS = ["tool_call", "staged_write", "console_change"] as const;
export type ActionKind = (typeof ACTION_KINDS)[number];

export const VERDICTS = ["allow", "hold", "block"] as const;
export type Verdict = (typeof VERDICTS)[number];

export const STATES = [
  "released",
  "held",
  "blocked",
  "approved",
  "rejected",
  "expired",
  "cancelled",
  "settled",
  "failed",
  "unknown",
  "reversing",
  "undone",
] as const;
export type State = (typeof STATES)[number];

export const DECIDER_KINDS = ["person", "rule", "grant", "model"] as const;
export type DeciderKind = (typeof DECIDER_KINDS)[number];

/** Proposing, inspecting and scoring are one step, which ends in one of these states. */
export const FIRST_STATE = {
  allow: "released",
  hold: "held",
  block: "blocked",
} as const satisfies Record<Verdict, State>;

interface Step {
  from: readonly State[];
  to: State;
  /** Where it leads in place of `to`, if that is the state in which an undo found the action. */
  orBackTo?: readonly State[];
}

/** Every way an action's state can change. Each key is also the name of its audit event. */
export const TRANSITIONS = {
  approved: { from: ["held"], to: "approved" },
  rejected: { from: ["held"], to: "rejected" },
  expired: { from: ["held", "approved"], to: "expired" },
  cancelled: { from: ["held", "approved"], to: "cancelled" },
  claimed: { from: ["approved"], to: "released" },
  settled: { from: ["released", "unknown"], to: "settled" },
  failed: { from: ["released", "unknown"], to: "failed" },
  lost: { from: ["released"], to: "unknown" },
  // A command can fail after it has changed something, and that can be undone too.
  // From `undone`, it takes back what was not ticked before, or the undo itself.
  undo_started: { from: ["settled", "failed", "undone"], to: "reversing" },
  undo_stopped: { from: ["reversing"], to: "settled", orBackTo: ["undone"] },
  undo_abandoned: { from: ["reversing"], to: "failed" },
  undone: { from: ["reversing"], to: "undone" },
  redone: { from: ["reversing"], to: "settled", orBackTo: ["failed", "undone"] },
} as const satisfies Record<string, Step>;

export type Transition = keyof typeof TRANSITIONS;

export function nextState(state: State, transition: Transition, backTo?: State): State | undefined {
  const { from, to, orBackTo }: Step = TRANSITIONS[transition];
  if (!from.includes(state)) return undefined;
  return backTo && orBackTo?.includes(backTo) ? backTo : to;
}
