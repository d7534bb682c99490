// What an action keeps once an attempt to undo it has ended.
import type { Locked } from "@/lib/actions/transition";
import { sealUndo, type Kept } from "@/lib/actions/undo-plan";
import { secondsAfter } from "@/lib/core/time";
import { maskDifferences } from "@/lib/core/undo/show";
import { accountFor } from "@/lib/core/undo/ticks";
import type { Ticked } from "@/lib/core/undo/types";
import type { Action } from "@/lib/services/db/generated/client";
import type { Restoration } from "@/lib/services/targets/target";
import { changesOf } from "./records";
import { asShown, takenSoFar } from "./ticks";

export type Standing = Pick<Action, "sealedUndo" | "dueAt" | "undoByTick">;

/** Raw values last while something could still be undone or taken back, and no longer. */
export function standingAs({ id, undoUntil }: Action, kept: Kept, undoByTick: number | null): Standing {
  const { undos = [] } = kept;
  const ends = undos.flatMap(({ reverse }) => (reverse ? Date.parse(reverse.until) : []));
  if (undos.length > 0 && ends.length === 0 && !undoByTick)
    return { sealedUndo: null, dueAt: null, undoByTick };
  return { sealedUndo: sealUndo(id, { kept }), dueAt: new Date(Math.max(+undoUntil!, ...ends)), undoByTick };
}

export async function afterUndo(
  { tx, action, now }: Locked,
  kept: Kept,
  id: string,
  { differences, reverse: handle }: Restoration & { status: "done" },
): Promise<{ set: Standing; taken?: Ticked }> {
  const { undoByTick: byTick } = action;
  const { ticked = [], undos = [] } = kept;
  const undone = {
    earlier: takenSoFar(kept),
    ticked: asShown(ticked),
    putBack: maskDifferences(kept.subject, differences),
  };
  const account = byTick ? accountFor((await changesOf(action.id, tx))!, byTick, undone) : undefined;
  const reverse = handle ? { handle, until: secondsAfter(now, kept.seconds).toISOString() } : undefined;
  const undo = { id, ticked, taken: account?.taken ?? [], byTick, reverse };
  return {
    set: standingAs(action, { ...kept, undos: [...undos, undo] }, account?.stayed ?? null),
    taken: account?.taken,
  };
}

export function afterRedo(action: Action, kept: Kept): Standing {
  const undos = kept.undos!;
  return standingAs(action, { ...kept, undos: undos.slice(0, -1) }, undos.at(-1)!.byTick);
}
