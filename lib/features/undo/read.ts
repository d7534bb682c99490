import { undoPlanOf, targetOf } from "@/lib/actions/undo-plan";
import { Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { maskDifferences } from "@/lib/core/undo/show";
import type { Differences, Ticked } from "@/lib/core/undo/types";
import { ABILITY_TO_DECIDE, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Undo, UndoStatus } from "@/lib/services/db/generated/client";
import { findById } from "@/lib/services/db/ids";
import { whyNotUndoable } from "./begin";
import { changesOf, differencesIn, standingTicks, tickedIn } from "./records";
import { restoredOf } from "./ticks";

export interface UndoAttempt {
  id: string;
  status: UndoStatus;
  reason: string | null;
  differences?: Differences;
  ticked?: Ticked;
  /** How many changes it left, because they were not ticked. */
  stayed?: number;
  /** The undo that it takes back. */
  reverses?: string;
}

export interface ActionChanges {
  /** As they were read back. */
  differences?: Differences;
  /** Set while an undo stands. It took back all that needs no tick, and these. */
  takenBack?: Ticked;
  latest?: UndoAttempt;
}

async function toAttempt({ id, status, reason, endEventId, stayed, reversesId }: Undo): Promise<UndoAttempt> {
  const [differences, ticked] = await Promise.all([differencesIn(endEventId), tickedIn(id)]);
  return {
    id,
    status,
    reason,
    differences,
    ticked,
    stayed: stayed ?? undefined,
    reverses: reversesId ?? undefined,
  };
}

export async function readUndoAttempt(actor: Actor, id: string): Promise<UndoAttempt> {
  requireAbility(actor, "read");
  return toAttempt(await findById("undo", id, (where) => db().undo.findUnique({ where })));
}

export async function readChanges(actor: Actor, actionId: string): Promise<ActionChanges> {
  requireAbility(actor, "read");
  const { undos } = await findById("action", actionId, (where) =>
    db().action.findUnique({ where, select: { undos: { orderBy: { createdAt: "desc" } } } }),
  );
  const [differences, takenBack, latest] = await Promise.all([
    changesOf(actionId),
    standingTicks(undos),
    undos[0] && toAttempt(undos[0]),
  ]);
  return { differences, takenBack, latest };
}

/** Asks the target how things are now. It shows files' contents, so it is for those who could undo the action. */
export async function compareWithNow(actor: Actor, actionId: string): Promise<Differences> {
  requireAbility(actor, "decide");
  const action = await findById("action", actionId, (where) => db().action.findUnique({ where }));
  requireAbility(actor, ABILITY_TO_DECIDE[action.kind]);
  const refusal = whyNotUndoable(action, await databaseNow(), "all");
  if (refusal) throw refusal;
  const kept = undoPlanOf(action).kept!;
  const compared = await targetOf(kept).compare(kept.handle, restoredOf(kept));
  if (!compared.ok) throw new Refusal("unavailable", inertLine(compared.why));
  return maskDifferences(kept.subject, compared.differences);
}
