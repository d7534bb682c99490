import { lockAction, move, withAction, type Locked } from "@/lib/actions/transition";
import { undoPlanOf, type Kept } from "@/lib/actions/undo-plan";
import type { State, Transition } from "@/lib/core/gate/lifecycle";
import { TIMES } from "@/lib/core/limits";
import { inertLine } from "@/lib/core/text/inert";
import { secondsAfter } from "@/lib/core/time";
import { describeConflict, maskDifferences } from "@/lib/core/undo/show";
import type { Ticked } from "@/lib/core/undo/types";
import type { Entry } from "@/lib/services/audit/events";
import { recordEvent } from "@/lib/services/audit/record";
import { personActor, SYSTEM } from "@/lib/services/auth/actor";
import { db, type Tx } from "@/lib/services/db/client";
import type { Person, Prisma, Undo } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import type { Restoration } from "@/lib/services/targets/target";
import { beginUndo, whyNotUndoable } from "./begin";
import { inSession, NEWEST_FIRST, undoableBy } from "./session-changes";
import { afterRedo, afterUndo, standingAs, type Standing } from "./standing";

const GAVE_UP = "For an hour it could not be found out whether the undo took effect. Check it by hand.";
const HALF_WAY = "The undo may have stopped half way, with only part put back. Check it by hand.";
const TAKEN_BACK = "An undo of this was taken back, so what it had undone is in place again.";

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

    const kept = undoPlanOf(action).kept!;
    const differences = result.differences && maskDifferences(kept.subject, result.differences);
    const notDone = undo.reversesId
      ? "The undo was not taken back"
      : kept.undos?.length
        ? "No more was undone"
        : "Not undone";
    let reason: string | undefined;
    if (result.status === "conflict")
      reason = `${notDone}, because of ${describeConflict(kept.subject, differences!)}. Nothing was touched.`;
    const isHalfWay = result.status === "failed" && result.halfWay;
    if (result.status === "failed")
      reason = isHopeless ? GAVE_UP : `${isHalfWay ? HALF_WAY : `${notDone}.`} ${inertLine(result.reason)}`;
    const warning = isHopeless ? GAVE_UP : isHalfWay && HALF_WAY;
    // It is the attempt's and the event's. The action's own reason is for an undo that was stopped or taken back.
    const note = result.status === "done" ? inertLine(result.note) : undefined;
    const { via, backTo, set, taken } = await endingOf(locked, kept, undo, result);
    const stayed = (via === "undone" && set.undoByTick) || undefined;
    const endEventId = newId();
    await move(locked, via, {
      id: endEventId,
      actor: SYSTEM,
      backTo,
      set,
      reason: via === "redone" && backTo !== "undone" ? TAKEN_BACK : reason,
      facts: { undo: id, status: result.status, reverses: undo.reversesId ?? undefined, stayed },
      content: differences && { reason: reason ?? note, differences, taken },
      alert: warning
        ? {
            key: `undo ${isHopeless ? "unknown" : "half way"} ${id}`,
            message: `Undoing “${action.headline}”: ${warning}`,
          }
        : undefined,
    });
    await tx.undo.update({
      where: { id },
      data: { status: result.status, reason: reason ?? note ?? null, stayed, endedAt: now, endEventId },
    });
    return walked && walkOn(locked, undo, walked);
  });
}

interface Way {
  via: Transition;
  backTo?: State;
}

async function endingOf(
  locked: Locked,
  kept: Kept,
  { id, reversesId }: Undo,
  result: Restoration,
): Promise<Way & { set: Standing; taken?: Ticked }> {
  const { tx, action } = locked;
  if (result.status !== "done")
    return { ...(await wayBack(tx, id)), set: standingAs(action, kept, action.undoByTick) };
  if (!reversesId) return { via: "undone", ...(await afterUndo(locked, kept, id, result)) };
  return { ...(await wayBack(tx, reversesId)), via: "redone", set: afterRedo(action, kept) };
}

/** The action returns to the state that the undo found it in. */
export async function wayBack(tx: Tx, undoId: string): Promise<Way> {
  const { entry } = await tx.auditEvent.findUniqueOrThrow({ where: { id: undoId } });
  const backTo = (JSON.parse(entry) as Entry).facts?.from as State;
  return { via: backTo === "failed" ? "undo_abandoned" : "undo_stopped", backTo };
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
