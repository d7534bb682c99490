import { lockAction, move, withAction, type Locked } from "@/lib/actions/transition";
import { undoPlanOf } from "@/lib/actions/undo-plan";
import { TIMES } from "@/lib/core/limits";
import { inertLine } from "@/lib/core/text/inert";
import { secondsAfter } from "@/lib/core/time";
import { describeConflict, maskDifferences } from "@/lib/core/undo/show";
import type { Entry } from "@/lib/services/audit/events";
import { recordEvent } from "@/lib/services/audit/record";
import { personActor, SYSTEM } from "@/lib/services/auth/actor";
import { db, type Tx } from "@/lib/services/db/client";
import type { Person, Prisma, Undo } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import type { Restoration } from "@/lib/services/targets/target";
import { beginUndo, whyNotUndoable } from "./begin";
import { inSession, NEWEST_FIRST, undoableBy } from "./session-changes";

const GAVE_UP = "For an hour it could not be found out whether the undo took effect. Check it by hand.";
const HALF_WAY = "The undo may have stopped half way, with only part put back. Check it by hand.";

/** Records how an undo ended. Returns the id of the next one, if it was a step in walking back a session. */
export async function finishUndo(
  id: string,
  actionId: string,
  found: Restoration & { sent: boolean },
): Promise<string | undefined> {
  const walked = found.status === "done" ? await walkedActions(id) : undefined;
  return withAction(actionId, async (locked) => {
    const { tx, action, now } = locked;
    await tx.$executeRaw`SELECT FROM "Undo" WHERE id = ${id}::uuid FOR UPDATE`;
    const undo = await tx.undo.findUniqueOrThrow({ where: { id }, include: { person: true } });
    // A replica that lost its lease may have seen another one's compensation and taken it for a conflict.
    if (undo.endedAt || (undo.sentAt && !found.sent)) return undefined;
    const isHopeless = found.status === "unknown" && secondsAfter(undo.createdAt, TIMES.outcome) <= now;
    const result: Restoration = isHopeless ? { status: "failed", reason: GAVE_UP } : found;
    if (result.status === "unknown") return void (await noteUnknown(locked, undo, inertLine(result.reason)));

    const { subject } = undoPlanOf(action).kept!;
    const differences = result.differences && maskDifferences(subject, result.differences);
    let reason: string | undefined;
    if (result.status === "conflict") reason = describeConflict(subject, differences!);
    const isHalfWay = result.status === "failed" && result.halfWay;
    if (result.status === "failed")
      reason = isHopeless ? GAVE_UP : `${isHalfWay ? HALF_WAY : "Not undone."} ${inertLine(result.reason)}`;
    const warning = isHopeless ? GAVE_UP : isHalfWay && HALF_WAY;
    // It is the attempt's and the event's. The action's own reason is for an undo that was stopped.
    const note = result.status === "done" ? inertLine(result.note) : undefined;
    const endEventId = newId();
    await move(locked, result.status === "done" ? "undone" : await wayBack(tx, id), {
      id: endEventId,
      actor: SYSTEM,
      reason,
      facts: { undo: id, status: result.status },
      content: differences && { reason: reason ?? note, differences },
      alert: warning
        ? {
            key: `undo ${isHopeless ? "unknown" : "half way"} ${id}`,
            message: `Undoing “${action.headline}”: ${warning}`,
          }
        : undefined,
    });
    await tx.undo.update({
      where: { id },
      data: { status: result.status, reason: reason ?? note ?? null, endedAt: now, endEventId },
    });
    return walked && walkOn(locked, undo, walked);
  });
}

/** The action returns to the state that the undo found it in. */
export async function wayBack(tx: Tx, undoId: string): Promise<"undo_stopped" | "undo_abandoned"> {
  const { entry } = await tx.auditEvent.findUniqueOrThrow({ where: { id: undoId } });
  return (JSON.parse(entry) as Entry).facts?.from === "failed" ? "undo_abandoned" : "undo_stopped";
}

async function noteUnknown({ tx, action }: Locked, undo: Undo, cause: string): Promise<void> {
  if (undo.status === "unknown") return;
  const reason = `It is not known whether the undo took effect. ${cause} It is being read back, and is not sent again.`;
  await tx.undo.update({ where: { id: undo.id }, data: { status: "unknown", reason } });
  await tx.action.updateMany({ where: { id: action.id }, data: { reason } });
  await recordEvent(tx, {
    type: "action.undo_unknown",
    actor: SYSTEM,
    actionId: action.id,
    facts: { undo: undo.id },
    content: { reason },
    alert: {
      key: `undo unknown ${undo.id}`,
      message: `Undoing “${action.headline}” got no answer. Its page says what reading back finds.`,
    },
  });
}

/** Before the action is locked, since this takes a transaction of its own. */
async function walkedActions(id: string): Promise<Prisma.ActionWhereInput | undefined> {
  const { walkedSession, action } = await db().undo.findUniqueOrThrow({
    where: { id },
    select: { walkedSession: true, action: { select: { agentId: true } } },
  });
  return walkedSession === null ? undefined : inSession(action.agentId, walkedSession);
}

async function walkOn(
  { tx, action, now }: Locked,
  { walkedSession, person, note }: Undo & { person: Person },
  walked: Prisma.ActionWhereInput,
): Promise<string | undefined> {
  if (walkedSession === null || !person.active) return undefined;
  const actor = personActor(person);
  const older = await tx.action.findFirst({
    where: {
      ...walked,
      ...undoableBy(actor, now),
      endedAt: { lte: action.endedAt! },
    },
    orderBy: NEWEST_FIRST,
    select: { id: true },
  });
  const locked = older && (await lockAction(tx, older.id));
  if (!locked || whyNotUndoable(locked.action, locked.now)) return undefined;
  return beginUndo(locked, actor, { note: note ?? undefined, walkedSession });
}
