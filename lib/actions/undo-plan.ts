import { inertLine } from "@/lib/core/text/inert";
import type { Subject } from "@/lib/core/undo/show";
import type { UndoLabel } from "@/lib/core/undo/types";
import type { Action } from "@/lib/services/db/generated/client";
import { sealJson, unsealJson } from "@/lib/services/keys";
import { connectorTarget } from "@/lib/services/targets/connector-target";
import { companionTarget } from "@/lib/jobs/companion-target";
import type { Target } from "@/lib/services/targets/target";

const TARGETS: Record<Subject, Target<unknown>> = { files: companionTarget, record: connectorTarget };

/** What an action keeps, encrypted, for as long as it could be undone. */
export interface Kept {
  subject: Subject;
  handle: unknown;
  /** The length of the window, as the person was told it. */
  seconds: number;
  /** Once it has been read back: what an undo would do. */
  restores?: string;
}

/** How far an action can be undone. Something is kept unless the extent is `none`. */
export interface UndoPlan extends UndoLabel {
  kept?: Kept;
}

export type UndoColumns = Pick<Action, "undoExtent" | "undoWhy" | "sealedUndo">;

export function targetOf({ subject }: Kept): Target<unknown> {
  return TARGETS[subject];
}

export function notUndoable(why: string | undefined): UndoPlan {
  return { extent: "none", why: inertLine(why) };
}

export function narrowed(undoPlan: UndoPlan, leftOut: string | undefined): UndoPlan {
  const more = inertLine(leftOut);
  if (!more || undoPlan.why?.includes(more)) return undoPlan;
  return { ...undoPlan, extent: "partial", why: [undoPlan.why, more].filter(Boolean).join(" ") };
}

export function undoColumns(actionId: string, undoPlan: UndoPlan | undefined): UndoColumns {
  return {
    undoExtent: undoPlan?.extent ?? null,
    undoWhy: undoPlan?.why ?? null,
    sealedUndo: undoPlan?.kept ? sealJson(undoPlan.kept, `undo ${actionId}`) : null,
  };
}

export function undoPlanOf({ id, undoExtent, undoWhy, sealedUndo }: UndoColumns & { id: string }): UndoPlan {
  return {
    extent: undoExtent ?? "none",
    why: undoWhy ?? undefined,
    kept: sealedUndo ? unsealJson<Kept>(sealedUndo, `undo ${id}`) : undefined,
  };
}
