import type { UndoExtent, UndoLabel } from "./types";

export const UNDO_LABELS: Record<UndoExtent, string> = {
  full: "Can be undone",
  partial: "Can be partly undone",
  none: "Cannot be undone",
};

export const CHANGED_NOTHING = "It changed nothing.";
/** Of a call that is only partly covered, as a script is. The reason for that follows. */
export const CHANGED_NOTHING_COVERED = "What could be undone did not change.";

/** An undo is checked against what was read back at the call's end. */
export const END_UNKNOWN: UndoLabel = {
  extent: "none",
  why: "Its end was not reported, so what it changed was not read back.",
};
