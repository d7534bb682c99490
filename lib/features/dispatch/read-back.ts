import { move, withAction } from "@/lib/actions/transition";
import { effectIn } from "@/lib/core/connectors/effect";
import { CONNECTOR_LIMITS } from "@/lib/core/connectors/types";
import { TIMES } from "@/lib/core/limits";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM } from "@/lib/services/auth/actor";
import { readRecord } from "@/lib/services/connectors/send";
import { db, type Tx } from "@/lib/services/db/client";
import { unsealJson } from "@/lib/services/keys";
import { recordOutcome } from "../gate/settle";
import type { Check } from "./take";

const BATCH = 20;
const AGAIN_SECONDS = 5;
const FOUND = {
  ok: "No answer came, but reading the record back shows the change.",
  error: "No answer came, and reading the record back shows that it did not change.",
};

interface Unanswered {
  actionId: string;
  sealedCheck: Uint8Array | null;
  secondsSinceSent: number;
}

/** There is nothing more to find out, so the raw record goes. */
export async function closeDispatch(actionId: string, tx: Tx = db()): Promise<boolean> {
  const where = { actionId, checkAt: { not: null } };
  return (await tx.dispatch.updateMany({ where, data: { checkAt: null, sealedCheck: null } })).count > 0;
}

/** Says whether the action is now `unknown`, and so has no outcome. */
function markUnknown(id: string, reason: string): Promise<boolean> {
  return withAction(id, async (locked) => {
    if (locked.action.state === "released") await move(locked, "lost", { actor: SYSTEM, reason });
    return locked.action.state === "unknown";
  });
}

/** For a call that was sent and got no usable answer. It is read back at once, and never sent again. */
export async function noteUnanswered(id: string, why: string): Promise<void> {
  await markUnknown(id, `${why} It is not sent again.`);
  await db()
    .$executeRaw`UPDATE "Dispatch" SET "checkAt" = now() WHERE "actionId" = ${id}::uuid AND "checkAt" IS NOT NULL`;
}

function leaveToAPerson(id: string, why: string): Promise<void> {
  return withAction(id, async ({ tx, action }) => {
    if (!(await closeDispatch(id, tx)) || action.state !== "unknown") return;
    const message = `“${action.headline}” was sent, and whether it took effect is not known. ${why}`;
    await recordEvent(tx, {
      type: "dispatch.unresolved",
      actor: SYSTEM,
      actionId: id,
      content: { reason: why },
      alert: { key: `unresolved dispatch ${id}`, message },
    });
  });
}

async function readBack({ actionId: id, sealedCheck, secondsSinceSent }: Unanswered): Promise<void> {
  const stopped = "The console stopped before the connector's answer came. It is not sent again.";
  if (!(await markUnknown(id, stopped))) return void (await closeDispatch(id));
  if (!sealedCheck) return leaveToAPerson(id, "The policy names no record that would show it.");
  if (secondsSinceSent > TIMES.outcome)
    return leaveToAPerson(id, "Its record could not be read back within an hour.");

  const { read, expected } = unsealJson<Check>(sealedCheck, id);
  const reading = await readRecord(read);
  if (!reading.ok) return;
  const effect = effectIn(reading.record, expected);
  if (effect !== "shown" && secondsSinceSent < CONNECTOR_LIMITS.graceSeconds) return;
  if (effect === "unclear")
    return leaveToAPerson(id, "Its record is neither as it was nor as the call would leave it.");
  const status = effect === "shown" ? "ok" : "error";
  await recordOutcome(SYSTEM, id, { status, result: FOUND[status], args: undefined });
  await closeDispatch(id);
}

/** Reads back the calls whose answer never came, or whose replica died. Moving `checkAt` keeps other replicas off. */
export async function readBackUnanswered(): Promise<void> {
  const due = await db().$queryRaw<Unanswered[]>`
    UPDATE "Dispatch" SET "checkAt" = now() + make_interval(secs => ${AGAIN_SECONDS}::float8)
    WHERE "actionId" IN (
      SELECT "actionId" FROM "Dispatch" WHERE "checkAt" <= now() ORDER BY "checkAt" LIMIT ${BATCH} FOR UPDATE SKIP LOCKED
    )
    RETURNING "actionId", "sealedCheck", extract(epoch FROM now() - "sentAt")::float8 AS "secondsSinceSent"`;
  await Promise.all(due.map(readBack));
}
