import { ONLY_IN_WORKSPACE } from "./draft";
import type { UndoExtent, UndoLabel } from "./types";

const UNDO_LABELS: Record<UndoExtent, string> = {
  full: "Can be undone",
  partial: "Can be partly undone",
  none: "Cannot be undone",
};

/** As a script's is: nothing is known to stay after its undo, but what it does outside the workspace is not seen. */
export function coversWorkspace({
  extent,
  why,
}: { extent?: UndoExtent | null; why?: string | null } = {}): boolean {
  const at = why?.indexOf(ONLY_IN_WORKSPACE) ?? -1;
  // Whatever else is left out is said after that.
  return extent === "partial" && at >= 0 && at + ONLY_IN_WORKSPACE.length === why!.length;
}

/** Whether something that the action is known to have done stays after its undo. */
export function isPartlyUndone(
  undo?: Parameters<typeof coversWorkspace>[0] & { byTick?: number | null },
): boolean {
  return Boolean(undo?.byTick) || (undo?.extent === "partial" && !coversWorkspace(undo));
}

export function undoLabel(label: UndoLabel): string {
  return coversWorkspace(label) ? "Can be undone in the workspace" : UNDO_LABELS[label.extent];
}

export const UNSEEN_ELSEWHERE =
  "Whatever it did outside the workspace, or in dependency and build folders, was not seen.";

export const CHANGED_NOTHING = "It changed nothing.";
/** Of a call that is only partly covered, as a script is. The reason for that follows. */
export const CHANGED_NOTHING_COVERED = "What could be undone did not change.";

/** An undo is checked against what was read back at the call's end. */
export const END_UNKNOWN: UndoLabel = {
  extent: "none",
  why: "Its end was not reported, so what it changed was not read back.",
};
