import { freezeSchema } from "@/lib/core/api/actions";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { may, type Actor } from "@/lib/services/auth/actor";
import { requireOnRecord } from "@/lib/services/auth/refusals";
import { ACCESS_UNCONFIRMED } from "@/lib/services/auth/restored";
import { databaseNow, db, transaction, type Tx } from "@/lib/services/db/client";
import type { Instance } from "@/lib/services/db/generated/client";
import { isId } from "@/lib/services/db/ids";
import { cancelOpenCalls } from "./cancel";

const LONGEST_CANCELLING_MS = 120_000;

type Freeze = Pick<Instance, "frozenAt" | "frozenBy" | "frozenReason">;

/** No name or id gives no agent, which below means everything. */
async function agentIdOf(agent: string | undefined): Promise<string | undefined> {
  if (agent === undefined) return undefined;
  const found = await db().agent.findFirst({
    where: { OR: [{ name: agent }, ...(isId(agent) ? [{ id: agent }] : [])] },
  });
  if (!found) throw new Refusal("not_found", "There is no such agent, so nothing was changed.");
  return found.id;
}

/** False if it already was so. */
async function setFreeze(tx: Tx, agentId: string | undefined, data: Freeze): Promise<boolean> {
  // A restore's freeze is by nobody, so a person's takes its place and outlasts it.
  const where = { frozenBy: data.frozenBy === null ? { not: null } : null };
  const { count } = agentId
    ? await tx.agent.updateMany({ where: { ...where, id: agentId }, data })
    : await tx.instance.updateMany({ where, data });
  return count > 0;
}

function cancelFrozenCalls(tx: Tx, actor: Actor, agentId: string | undefined): Promise<void> {
  return cancelOpenCalls(
    tx,
    actor,
    `The ${agentId ? "agent" : "console"} was frozen, so nothing ran.`,
    agentId,
  );
}

export async function freeze(actor: Actor, input: unknown): Promise<void> {
  await requireOnRecord(actor, "secure", "freeze.set_refused");
  const { agent, reason: written } = parseOrRefuse(freezeSchema, input ?? {});
  const reason = inertLine(written) || null;
  const agentId = await agentIdOf(agent);
  await transaction(async (tx) => {
    const frozen = { frozenAt: await databaseNow(tx), frozenBy: actor.name, frozenReason: reason };
    if (await setFreeze(tx, agentId, frozen))
      await recordEvent(tx, { type: "freeze.set", actor, facts: { agent: agentId }, content: { reason } });
  });
  // The stop commits first and alone, so that it is instant. No claim gets past it meanwhile.
  await db().$transaction((tx) => cancelFrozenCalls(tx, actor, agentId), { timeout: LONGEST_CANCELLING_MS });
}

/** Lifting the freeze of everything leaves an agent's own in place. */
export async function liftFreeze(actor: Actor, input: unknown = {}): Promise<void> {
  await requireOnRecord(actor, "secure", "freeze.lift_refused");
  const agentId = await agentIdOf(parseOrRefuse(freezeSchema, input).agent);
  await transaction(async (tx) => {
    if (!agentId && (await tx.instance.findFirstOrThrow()).restoredFrom)
      throw new Refusal(may(actor, "manage") ? "conflict" : "forbidden", ACCESS_UNCONFIRMED);
    if (!(await setFreeze(tx, agentId, { frozenAt: null, frozenBy: null, frozenReason: null }))) return;
    // Finds nothing, unless the console stopped between the two steps of freezing.
    await cancelFrozenCalls(tx, actor, agentId);
    await recordEvent(tx, { type: "freeze.lifted", actor, facts: { agent: agentId } });
  });
}

/** Says which freeze stops this agent, if one does. */
export async function freezeOf(tx: Tx, agentId: string): Promise<string | undefined> {
  const [{ all, alone }] = await tx.$queryRaw<[{ all: boolean; alone: boolean }]>`
    SELECT i."frozenAt" IS NOT NULL AS all, a."frozenAt" IS NOT NULL AS alone
    FROM "Instance" i, "Agent" a WHERE a.id = ${agentId}::uuid`;
  if (all) return "The console is frozen.";
  return alone ? "This agent is frozen." : undefined;
}
