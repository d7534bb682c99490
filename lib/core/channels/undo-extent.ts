import type { WireAction } from "../api/actions";
import { undoLabel } from "../undo/labels";
import type { UndoExtent } from "../undo/types";

/** How much of a held call a message may promise to undo. */
export function undoExtent({ undoAsShown, undo }: Pick<WireAction, "undo" | "undoAsShown">): UndoExtent {
  if (!undoAsShown || undoAsShown.seconds === 0) return "none";
  // The promise may have been lost since it was made.
  return undoAsShown.extent === "full" ? (undo?.extent ?? "full") : undoAsShown.extent;
}

export function undoWords(action: Pick<WireAction, "undo" | "undoAsShown">): string {
  return undoLabel({ extent: undoExtent(action), why: action.undo?.why ?? action.undoAsShown?.why });
}
