import { withAction } from "@/lib/actions/transition";
import { actionUndoSchema, undoSchema } from "@/lib/core/api/actions";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import {
  ABILITY_TO_DECIDE,
  lacking,
  may,
  mayDecide,
  requireAbility,
  type Actor,
  type PersonActor,
} from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { findById } from "@/lib/services/db/ids";
import { beginUndo, whyNotReversible, whyNotUndoable, type UndoOrder } from "./begin";
import { runUndoSoon } from "./run";
import { whyNotTickable } from "./ticks";

/** Starts an undo and returns its id. It goes on in the background, and on another replica if this one stops. */
export async function startUndo(
  actor: Actor,
  actionId: string,
  input: unknown = {},
  walkedSession?: string,
): Promise<string> {
  if (actor.kind !== "person") throw lacking("decide");
  const { reason, ticked } = parseOrRefuse(actionUndoSchema, input);
  return start(actor, actionId, { note: inertLine(reason) || undefined, ticked, walkedSession });
}

/** Starts to take an undo back. That is an attempt like any other, whose id it returns. */
export async function startRedo(actor: Actor, undoId: string, input: unknown = {}): Promise<string> {
  if (actor.kind !== "person") throw lacking("decide");
  requireAbility(actor, "read");
  const { reason } = parseOrRefuse(undoSchema, input);
  const { id, actionId } = await findById("undo", undoId, (where) => db().undo.findUnique({ where }));
  return start(actor, actionId, { note: inertLine(reason) || undefined, reversesId: id });
}

async function start(actor: PersonActor, actionId: string, order: UndoOrder): Promise<string> {
  const id = await withAction(actionId, async (locked) => {
    const { tx, action, now } = locked;
    const { ticked, reversesId } = order;
    const ability = ABILITY_TO_DECIDE[action.kind];
    let refusal: Refusal | undefined;
    if (!mayDecide(actor) || !may(actor, ability)) refusal = lacking(ability);
    else if (reversesId) refusal = await whyNotReversible(locked, reversesId);
    else refusal = whyNotUndoable(action, now, ticked) ?? (await whyNotTickable(locked, ticked));
    if (!refusal) return beginUndo(locked, actor, order);
    await recordEvent(tx, {
      type: "action.undo_refused",
      actor,
      actionId,
      facts: { cause: refusal.code, state: action.state },
      content: { reason: refusal.message },
    });
    return new Refusal(refusal.code, refusal.message, { state: action.state });
  });
  runUndoSoon(id);
  return id;
}
