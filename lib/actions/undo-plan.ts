import { inertLine } from "@/lib/core/text/inert";
import type { ChangedPlace } from "@/lib/core/undo/places";
import type { Subject } from "@/lib/core/undo/show";
import type { Ticked, UndoLabel } from "@/lib/core/undo/types";
import type { Action } from "@/lib/services/db/generated/client";
import { sealJson, unsealJson } from "@/lib/services/keys";
import { connectorTarget } from "@/lib/services/targets/connector-target";
import { companionTarget } from "@/lib/jobs/companion-target";
import type { Ending, Target } from "@/lib/services/targets/target";

const TARGETS: Record<Subject, Target<unknown>> = { files: companionTarget, record: connectorTarget };

/** An undo that is done, and has not been taken back. */
export interface StandingUndo {
  id: string;
  ticked: Ticked;
  /** What those ticks took back, by the names that are shown. */
  taken: Ticked;
  /** The action's `undoByTick` before it. */
  byTick: number | null;
  /** How to take it back, and until when. */
  reverse?: { handle: unknown; until: string };
}

/** What an action keeps, encrypted, for as long as it could be undone. */
export interface Kept {
  subject: Subject;
  handle: unknown;
  /** The length of the window, as the person was told it. */
  seconds: number;
  /** While the read-back of an action that has ended is still awaited: its label until then, and how it ended. */
  unread?: { label: UndoLabel; ending: Omit<Ending, "result"> };
  /** Once it has been read back: what an undo would do. */
  restores?: string;
  /** Names that need a tick and are shown otherwise than the target knows them: as shown, and raw. */
  rawNames?: [shown: string, raw: string][];
  /** Of the latest attempt. */
  ticked?: Ticked;
  /** Oldest first. */
  undos?: StandingUndo[];
}

/** What a call's own text lets a snapshot cover, before any companion is asked. */
export interface FileDraft extends UndoLabel {
  places: ChangedPlace[];
  seconds: number;
}

/** How far an action can be undone. Something is kept unless the extent is `none`. */
export interface UndoPlan extends UndoLabel {
  kept?: Kept;
  /** Until the call is released, whatever the extent, so that the companion can be asked again. */
  draft?: FileDraft;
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

export function sealUndo(actionId: string, { kept, draft }: Omit<UndoPlan, "extent">): Action["sealedUndo"] {
  return kept || draft ? sealJson({ ...kept, draft }, `undo ${actionId}`) : null;
}

export function undoColumns(actionId: string, undoPlan: UndoPlan | undefined): UndoColumns {
  return {
    undoExtent: undoPlan?.extent ?? null,
    undoWhy: undoPlan?.why ?? null,
    sealedUndo: sealUndo(actionId, undoPlan ?? {}),
  };
}

export function undoPlanOf({ id, undoExtent, undoWhy, sealedUndo }: UndoColumns & { id: string }): UndoPlan {
  const { draft, ...kept } = sealedUndo
    ? unsealJson<Partial<Kept> & Pick<UndoPlan, "draft">>(sealedUndo, `undo ${id}`)
    : {};
  return {
    extent: undoExtent ?? "none",
    why: undoWhy ?? undefined,
    kept: "subject" in kept ? (kept as Kept) : undefined,
    draft,
  };
}

/** The latest undo of an action, if it can be taken back. Only that one can, since the others lie beneath it. */
export function reversibleUndo(action: Action): { undoId: string; until: string } | undefined {
  const latest = action.state === "undone" ? undoPlanOf(action).kept?.undos?.at(-1) : undefined;
  return latest?.reverse && { undoId: latest.id, until: latest.reverse.until };
}
