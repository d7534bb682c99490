import type { WireAction } from "@/lib/core/api/actions";
import { END_UNKNOWN } from "@/lib/core/undo/labels";
import type { UndoExtent, UndoLabel } from "@/lib/core/undo/types";
import { bodyOf } from "@/lib/services/audit/content";
import type { Tx } from "@/lib/services/db/client";
import type { Action } from "@/lib/services/db/generated/client";
import { loadShown, type Shown } from "./shown";

export type ShownLabel = UndoLabel & { seconds?: number };

type Columns = Pick<Action, "undoExtent" | "undoWhy" | "undoByTick" | "undoOnlyByTick" | "undoAsShown">;

/** What holds now. The columns of an `unknown` action keep its plan, in case an outcome still comes. */
export function undoStatusOf(action: Pick<Action, "state"> & Partial<Columns>): WireAction["undo"] {
  const { state, undoExtent: extent, undoWhy, undoByTick, undoOnlyByTick } = action;
  if (!extent) return undefined;
  if (state === "unknown" && extent !== "none") return END_UNKNOWN;
  const ticks = undoByTick ? { byTick: undoByTick, onlyByTick: undoOnlyByTick ?? undefined } : {};
  return { extent, why: undoWhy ?? undefined, ...ticks };
}

/** The label on a held call's card, and afterwards the one by which it was decided. */
export function labelAsShown(action: Partial<Columns>, first: Pick<Shown, "undo">): ShownLabel | undefined {
  return (action.undoAsShown as ShownLabel | null | undefined) ?? first.undo;
}

/** The latest label of this extent that a held call has had. */
export async function earlierLabel(tx: Tx, action: Action, extent: UndoExtent): Promise<ShownLabel> {
  const event = await tx.auditEvent.findFirst({
    where: { actionId: action.id, type: "action.relabelled", entry: { contains: `"extent":"${extent}"` } },
    orderBy: { serial: "desc" },
    select: { id: true },
  });
  if (!event) return (await loadShown([action], tx))(action.id).undo ?? { extent };
  const content = await tx.auditContent.findUnique({ where: { eventId: event.id } });
  const { reason, seconds } = JSON.parse(bodyOf(content) ?? "{}") as { reason?: string; seconds?: number };
  return { extent, why: reason, seconds };
}
