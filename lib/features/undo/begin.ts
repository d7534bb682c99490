import { move, type Locked } from "@/lib/actions/transition";
import { reversibleUndo, sealUndo, undoPlanOf } from "@/lib/actions/undo-plan";
import { shownPath } from "@/lib/core/files/view";
import { nextState } from "@/lib/core/gate/lifecycle";
import { Refusal } from "@/lib/core/refusal";
import { ticksAnything } from "@/lib/core/undo/ticks";
import type { Ticked } from "@/lib/core/undo/types";
import type { PersonActor } from "@/lib/services/auth/actor";
import type { Action } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";

export interface UndoOrder {
  note?: string;
  ticked?: Ticked;
  walkedSession?: string;
  /** The undo to take back, in place of the action. */
  reversesId?: string;
}

export const ALREADY_UNDONE = "This has already been undone.";
const UNDER_WAY = "This is already being undone.";

export function whyNotUndoable(action: Action, now: Date, ticked?: Ticked): Refusal | undefined {
  const { state, undoUntil, undoWhy } = action;
  if (state === "reversing") return new Refusal("conflict", UNDER_WAY);
  if (state === "undone" && !(action.undoByTick && ticksAnything(ticked)))
    return new Refusal(
      "conflict",
      action.undoByTick ? "What still stays of this needs a tick." : ALREADY_UNDONE,
    );
  if (!nextState(state, "undo_started"))
    return new Refusal("conflict", `This action is ${state}, and only one that has ended can be undone.`);
  if (!undoUntil)
    return new Refusal("conflict", `This cannot be undone. ${undoWhy ?? "It changed nothing."}`);
  if (undoUntil <= now || !action.sealedUndo)
    return new Refusal("expired", "The time to undo this has passed.");
  if (action.undoOnlyByTick && !ticksAnything(ticked))
    return new Refusal("conflict", "Each of its changes may be someone else's. Tick those to take back.");
  return undefined;
}

export async function whyNotReversible(
  { tx, action, now }: Locked,
  undoId: string,
): Promise<Refusal | undefined> {
  const refuse = (message: string): Refusal => new Refusal("conflict", message);
  const passed = new Refusal("expired", "The time to take this undo back has passed.");
  if (action.state === "reversing") return refuse(UNDER_WAY);
  const open = reversibleUndo(action);
  if (open?.undoId === undoId) return new Date(open.until) > now ? undefined : passed;

  const done = await tx.undo.findMany({ where: { actionId: action.id, status: "done" } });
  const undo = done.find(({ id }) => id === undoId);
  if (!undo) return refuse("This undo was not done, so there is nothing to take back.");
  if (undo.reversesId)
    return refuse("This took an undo back, and is not taken back in turn. Undo the action again.");
  if (done.some(({ reversesId }) => reversesId === undoId))
    return refuse("This undo has already been taken back.");
  if (action.undoUntil && action.undoUntil <= now && !open) return passed;
  const standing = undoPlanOf(action).kept?.undos ?? [];
  return standing.some(({ id, reverse }) => id === undoId && reverse)
    ? refuse("A later undo of this action has to be taken back first.")
    : refuse("Nothing was kept by which this undo could be taken back.");
}

/** Records the attempt and takes the action out of reach of a second one. Any replica may then run it. */
export async function beginUndo(
  locked: Locked,
  person: PersonActor,
  { note, ticked: given, walkedSession, reversesId }: UndoOrder,
): Promise<string> {
  const { tx, action, now } = locked;
  const id = newId();
  const ticked = action.undoByTick && ticksAnything(given) ? given : undefined;
  const shown = ticked === "all" ? ticked : ticked?.map(shownPath);
  await tx.undo.create({
    data: {
      id,
      actionId: action.id,
      personId: person.id,
      status: "running",
      note,
      walkedSession,
      reversesId,
      createdAt: now,
    },
  });
  await move(locked, "undo_started", {
    id,
    actor: person,
    set: { sealedUndo: sealUndo(action.id, { kept: { ...undoPlanOf(action).kept!, ticked } }) },
    facts: {
      undo: id,
      reverses: reversesId,
      ticked: ticked === "all" ? ticked : ticked?.length,
      role: person.role,
      token: person.tokenId,
      channel: person.channel,
      wholeSession: walkedSession !== undefined,
    },
    content: note || shown ? { note, ticked: shown } : undefined,
  });
  return id;
}
