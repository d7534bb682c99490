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

/** Everything, or one agent. */
interface Scope {
  agentId?: string;
  /** False if it already was so. */
  set(tx: Tx, freeze: Freeze): Promise<boolean>;
  cancel(tx: Tx, actor: Actor): Promise<void>;
}

async function scopeOf(agent: string | undefined): Promise<Scope> {
  const found =
    agent === undefined
      ? undefined
      : await db().agent.findFirst({
          where: { OR: [{ name: agent }, ...(isId(agent) ? [{ id: agent }] : [])] },
        });
  if (found === null) throw new Refusal("not_found", "There is no such agent, so nothing was changed.");
  return {
    agentId: found?.id,
    async set(tx, data) {
      // A restore's freeze is by nobody, so a person's takes its place and outlasts it.
      const where = { frozenBy: data.frozenBy === null ? { not: null } : null };
      const { count } = found
        ? await tx.agent.updateMany({ where: { ...where, id: found.id }, data })
        : await tx.instance.updateMany({ where, data });
      return count > 0;
    },
    cancel: (tx, actor) =>
      cancelOpenCalls(tx, actor, `The ${found ? "agent" : "console"} was frozen, so nothing ran.`, found?.id),
  };
}

export async function freeze(actor: Actor, input: unknown): Promise<void> {
  await requireOnRecord(actor, "secure", "freeze.set_refused");
  const { agent, reason: written } = parseOrRefuse(freezeSchema, input ?? {});
  const reason = inertLine(written) || null;
  const scope = await scopeOf(agent);
  await transaction(async (tx) => {
    if (await scope.set(tx, { frozenAt: await databaseNow(tx), frozenBy: actor.name, frozenReason: reason }))
      await recordEvent(tx, {
        type: "freeze.set",
        actor,
        facts: { agent: scope.agentId },
        content: { reason },
      });
  });
  // The stop commits first and alone, so that it is instant. No claim gets past it meanwhile.
  await db().$transaction((tx) => scope.cancel(tx, actor), { timeout: LONGEST_CANCELLING_MS });
}

/** Lifting the freeze of everything leaves an agent's own in place. */
export async function liftFreeze(actor: Actor, input: unknown = {}): Promise<void> {
  await requireOnRecord(actor, "secure", "freeze.lift_refused");
  const scope = await scopeOf(parseOrRefuse(freezeSchema, input).agent);
  await transaction(async (tx) => {
    if (!scope.agentId && (await tx.instance.findFirstOrThrow()).restoredFrom)
      throw new Refusal(may(actor, "manage") ? "conflict" : "forbidden", ACCESS_UNCONFIRMED);
    if (!(await scope.set(tx, { frozenAt: null, frozenBy: null, frozenReason: null }))) return;
    // Finds nothing, unless the console stopped between the two steps of freezing.
    await scope.cancel(tx, actor);
    await recordEvent(tx, { type: "freeze.lifted", actor, facts: { agent: scope.agentId } });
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
