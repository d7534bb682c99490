import { familiesOf } from "@/lib/actions/session-families";
import { ACTION_KINDS } from "@/lib/core/gate/lifecycle";
import { ABILITY_TO_DECIDE, may, type Actor } from "@/lib/services/auth/actor";
import type { Prisma } from "@/lib/services/db/generated/client";

export const NEWEST_FIRST = [
  { endedAt: "desc" },
  { id: "desc" },
] satisfies Prisma.ActionOrderByWithRelationInput[];

/** A session's actions, with those of its subagents at any depth. */
export async function inSession(agentId: string, session: string): Promise<Prisma.ActionWhereInput> {
  const family = (await familiesOf(agentId, [session]))(session);
  return { agentId, OR: [{ session: { in: family } }, { parentSession: { in: family } }] };
}

/** What one click can undo. */
export function undoableBy(actor: Actor, now: Date): Prisma.ActionWhereInput {
  return {
    state: { in: ["settled", "failed"] },
    dueAt: { gt: now },
    AND: { OR: [{ undoOnlyByTick: null }, { undoOnlyByTick: false }] },
    kind: { in: ACTION_KINDS.filter((kind) => may(actor, ABILITY_TO_DECIDE[kind])) },
  };
}
