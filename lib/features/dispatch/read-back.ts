import { move, withAction } from "@/lib/actions/transition";
import type { Outcome } from "@/lib/core/api/actions";
import { effectIn } from "@/lib/core/connectors/effect";
import { CONNECTOR_LIMITS } from "@/lib/core/connectors/types";
import { TIMES } from "@/lib/core/limits";
import { Lease, type LeaseEnd } from "@/lib/jobs/lease";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM } from "@/lib/services/auth/actor";
import { readRecord } from "@/lib/services/connectors/send";
import { db, type Tx } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { unsealJson } from "@/lib/services/keys";
import { recordOutcome } from "../gate/settle";
import type { Check } from "./take";

const BATCH = 20;
const lease = new Lease("dispatch", 5);
const FOUND = {
  ok: "No answer came, but reading the record back shows the change.",
  error: "No answer came, and reading the record back shows that it did not change.",
};

/** There is nothing more to find out, so the raw record goes. */
async function closeDispatch(actionId: string, tx: Tx = db()): Promise<boolean> {
  const where = { actionId, checkAt: { not: null } };
  return (await tx.dispatch.updateMany({ where, data: { checkAt: null, sealedCheck: null } })).count > 0;
}

export async function settleDispatch(id: string, outcome: Omit<Outcome, "args">): Promise<void> {
  await recordOutcome(SYSTEM, id, { ...outcome, args: undefined });
  await closeDispatch(id);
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

async function leaveToAPerson(id: string, why: string): Promise<"done"> {
  await withAction(id, async ({ tx, action }) => {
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
  return "done";
}

async function readBack(id: string): Promise<LeaseEnd> {
  const [open] = await db().$queryRaw<{ sealedCheck: Uint8Array | null; secondsSinceSent: number }[]>`
    SELECT "sealedCheck", extract(epoch FROM now() - "sentAt")::float8 AS "secondsSinceSent"
    FROM "Dispatch" WHERE "actionId" = ${id}::uuid AND "checkAt" IS NOT NULL`;
  const stopped = "The console stopped before the connector's answer came. It is not sent again.";
  if (!open || !(await markUnknown(id, stopped))) return closeDispatch(id).then(() => "done");
  const { sealedCheck, secondsSinceSent } = open;
  if (!sealedCheck) return leaveToAPerson(id, "The policy names no record that would show it.");
  if (secondsSinceSent > TIMES.outcome)
    return leaveToAPerson(id, "Its record could not be read back within an hour.");

  const { read, expected } = unsealJson<Check>(sealedCheck, id);
  const reading = await readRecord(read);
  if (!reading.ok) return "later";
  const effect = effectIn(reading.record, expected);
  if (effect !== "shown" && secondsSinceSent < CONNECTOR_LIMITS.graceSeconds) return "later";
  if (effect === "unclear")
    return leaveToAPerson(id, "Its record is neither as it was nor as the call would leave it.");
  const status = effect === "shown" ? "ok" : "error";
  await settleDispatch(id, { status, result: FOUND[status] });
  return "done";
}

/** Reads back the calls whose answer never came, or whose replica died. */
export async function readBackUnanswered(): Promise<void> {
  const due = Prisma.sql`SELECT "actionId" AS id FROM "Dispatch" WHERE "checkAt" <= now()`;
  await Promise.all((await lease.free(due, BATCH)).map((id) => lease.run(id, () => readBack(id))));
}
