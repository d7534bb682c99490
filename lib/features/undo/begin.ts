import { move, type Locked } from "@/lib/actions/transition";
import { nextState } from "@/lib/core/gate/lifecycle";
import { Refusal } from "@/lib/core/refusal";
import type { PersonActor } from "@/lib/services/auth/actor";
import type { Action } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";

export function whyNotUndoable(action: Action, now: Date): Refusal | undefined {
  const { state, undoUntil, undoWhy } = action;
  if (state === "reversing") return new Refusal("conflict", "This is already being undone.");
  if (state === "undone") return new Refusal("conflict", "This has already been undone.");
  if (!nextState(state, "undo_started"))
    return new Refusal("conflict", `This action is ${state}, and only one that has ended can be undone.`);
  if (!undoUntil)
    return new Refusal("conflict", `This cannot be undone. ${undoWhy ?? "It changed nothing."}`);
  if (undoUntil <= now || !action.sealedUndo)
    return new Refusal("expired", "The time to undo this has passed.");
  return undefined;
}

/** Records the attempt and takes the action out of reach of a second one. Any replica may then run it. */
export async function beginUndo(
  locked: Locked,
  person: PersonActor,
  { note, walkedSession }: { note?: string; walkedSession?: string },
): Promise<string> {
  const { tx, action, now } = locked;
  const id = newId();
  await tx.undo.create({
    data: {
      id,
      actionId: action.id,
      personId: person.id,
      status: "running",
      note,
      walkedSession,
      createdAt: now,
    },
  });
  await move(locked, "undo_started", {
    id,
    actor: person,
    facts: {
      undo: id,
      role: person.role,
      token: person.tokenId,
      channel: person.channel,
      wholeSession: walkedSession !== undefined,
    },
    content: note ? { note } : undefined,
  });
  return id;
}
