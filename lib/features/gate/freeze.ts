import { freezeSchema } from "@/lib/core/api/actions";
import { parseOrRefuse } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db, transaction } from "@/lib/services/db/client";
import { cancelOpenCalls } from "./cancel";
import { inertLine } from "./shown";

const FROZEN = "The console was frozen, so nothing ran.";
const LONGEST_CANCELLING_MS = 120_000;

export async function freeze(actor: Actor, input: unknown): Promise<void> {
  requireAbility(actor, "secure");
  const reason = inertLine(parseOrRefuse(freezeSchema, input ?? {}).reason) || null;
  await transaction(async (tx) => {
    const data = { frozenAt: await databaseNow(tx), frozenBy: actor.name, frozenReason: reason };
    const { count } = await tx.instance.updateMany({ where: { frozenAt: null }, data });
    if (count > 0) await recordEvent(tx, { type: "freeze.set", actor, content: { reason } });
  });
  // The stop commits first and alone, so that it is instant. No claim gets past it meanwhile.
  await db().$transaction((tx) => cancelOpenCalls(tx, actor, FROZEN), {
    timeout: LONGEST_CANCELLING_MS,
  });
}

export async function liftFreeze(actor: Actor): Promise<void> {
  requireAbility(actor, "secure");
  await transaction(async (tx) => {
    const data = { frozenAt: null, frozenBy: null, frozenReason: null };
    const { count } = await tx.instance.updateMany({ where: { frozenAt: { not: null } }, data });
    if (count === 0) return;
    // Finds nothing, unless the console stopped between the two steps of freezing.
    await cancelOpenCalls(tx, actor, FROZEN);
    await recordEvent(tx, { type: "freeze.lifted", actor });
  });
}
