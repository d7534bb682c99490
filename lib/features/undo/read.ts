import { undoPlanOf, targetOf } from "@/lib/actions/undo-plan";
import { noSuchAction } from "@/lib/actions/wire";
import { Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { maskDifferences } from "@/lib/core/undo/show";
import type { Differences } from "@/lib/core/undo/types";
import { bodyOf } from "@/lib/services/audit/content";
import { ABILITY_TO_DECIDE, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { UndoStatus } from "@/lib/services/db/generated/client";
import { findById, isId } from "@/lib/services/db/ids";
import { whyNotUndoable } from "./begin";

export interface UndoAttempt {
  id: string;
  status: UndoStatus;
  reason: string | null;
  differences?: Differences;
}

export async function differencesIn(eventId: string | null | undefined): Promise<Differences | undefined> {
  const content = eventId && (await db().auditContent.findUnique({ where: { eventId } }));
  return content ? (JSON.parse(bodyOf(content)!) as { differences?: Differences }).differences : undefined;
}

export async function readUndoAttempt(actor: Actor, id: string): Promise<UndoAttempt> {
  requireAbility(actor, "read");
  const undo = await findById("undo", id, (where) => db().undo.findUnique({ where }));
  return { id, status: undo.status, reason: undo.reason, differences: await differencesIn(undo.endEventId) };
}

/** What an action changed, as it was read back, and the latest attempt to undo it. */
export async function readChanges(
  actor: Actor,
  actionId: string,
): Promise<{ differences?: Differences; latest?: UndoAttempt }> {
  requireAbility(actor, "read");
  if (!isId(actionId)) throw noSuchAction();
  const [readBack, undo] = await Promise.all([
    db().auditEvent.findFirst({ where: { actionId, type: "action.read_back" }, select: { id: true } }),
    db().undo.findFirst({ where: { actionId }, orderBy: { createdAt: "desc" }, select: { id: true } }),
  ]);
  return {
    differences: await differencesIn(readBack?.id),
    latest: undo ? await readUndoAttempt(actor, undo.id) : undefined,
  };
}

/** Asks the target how things are now. It shows files' contents, so it is for those who could undo the action. */
export async function compareWithNow(actor: Actor, actionId: string): Promise<Differences> {
  requireAbility(actor, "decide");
  const action = await findById("action", actionId, (where) => db().action.findUnique({ where }));
  requireAbility(actor, ABILITY_TO_DECIDE[action.kind]);
  const refusal = whyNotUndoable(action, await databaseNow());
  if (refusal) throw refusal;
  const kept = undoPlanOf(action).kept!;
  const compared = await targetOf(kept).compare(kept.handle);
  if (!compared.ok) throw new Refusal("unavailable", inertLine(compared.why));
  return maskDifferences(kept.subject, compared.differences);
}
