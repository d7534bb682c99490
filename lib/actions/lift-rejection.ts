import { Refusal } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import { may, mayDecide, type Actor } from "@/lib/services/auth/actor";
import type { Action } from "@/lib/services/db/generated/client";
import { decisionsOn, type NamedDecision } from "./decisions";
import { withAction } from "./transition";

export function stopsRepeats({ state, dueAt }: Action, now: Date): boolean {
  return state === "rejected" && dueAt !== null && dueAt > now;
}

export function mayLift(actor: Actor, [latest]: NamedDecision[]): boolean {
  return may(actor, "secure") || (mayDecide(actor) && actor.id === latest?.personId);
}

/** Lets the agent ask again. The rejected action stays rejected. */
export async function liftRejection(actor: Actor, id: string): Promise<void> {
  await withAction(id, async ({ tx, action, now }) => {
    if (!mayLift(actor, await decisionsOn(tx, id))) {
      return new Refusal("forbidden", "Only the person who rejected this, or a security lead, can lift it.");
    }
    if (!stopsRepeats(action, now))
      return new Refusal("conflict", "This action is not stopping any repeats.");
    await tx.action.updateMany({ where: { id }, data: { dueAt: null } });
    await recordEvent(tx, { type: "action.rejection_lifted", actor, actionId: id });
  });
}
