import { withAction } from "@/lib/actions/transition";
import { undoSchema } from "@/lib/core/api/actions";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { ABILITY_TO_DECIDE, lacking, may, mayDecide, type Actor } from "@/lib/services/auth/actor";
import { beginUndo, whyNotUndoable } from "./begin";
import { runUndoSoon } from "./run";

/** Starts an undo and returns its id. It goes on in the background, and on another replica if this one stops. */
export async function startUndo(
  actor: Actor,
  actionId: string,
  input: unknown = {},
  walkedSession?: string,
): Promise<string> {
  if (actor.kind !== "person") throw lacking("decide");
  const note = inertLine(parseOrRefuse(undoSchema, input).reason) || undefined;
  const id = await withAction(actionId, async (locked) => {
    const { tx, action, now } = locked;
    const ability = ABILITY_TO_DECIDE[action.kind];
    const refusal = mayDecide(actor) && may(actor, ability) ? whyNotUndoable(action, now) : lacking(ability);
    if (!refusal) return beginUndo(locked, actor, { note, walkedSession });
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
