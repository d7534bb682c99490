import { z } from "zod";
import { undoPlanOf } from "@/lib/actions/undo-plan";
import { undoSchema } from "@/lib/core/api/actions";
import { pick } from "@/lib/core/pick";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { CHANGED_NOTHING } from "@/lib/core/undo/labels";
import { lacking, mayDecide, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Prisma, Undo } from "@/lib/services/db/generated/client";
import { inSession, NEWEST_FIRST, undoableBy } from "./session-changes";
import { startUndo } from "./start";

const MOST_LISTED = 50;

const text = z
  .string()
  .max(4096)
  .regex(/^[^\0]*$/);
const sessionSchema = z.object({ agent: text.describe("The agent's name."), session: text });

export interface SessionUndo {
  /** Newest first, as they would be undone. */
  changes: { id: string; headline: string; restores?: string; why?: string }[];
  total: number;
  /** Changes that stay, as they never could be undone or their time has passed. */
  staying: number;
  /** Changes to files that a walk back leaves, since each needs a tick on its own action. */
  byTick: number;
  /** The newest step of the latest walk back. */
  latest: (Pick<Undo, "id" | "actionId" | "status" | "reason"> & { headline: string }) | null;
}

export async function findSession(input: unknown): Promise<{ agentId: string; session: string }> {
  const { agent, session } = parseOrRefuse(sessionSchema, input);
  const found = await db().agent.findUnique({ where: { name: agent }, select: { id: true } });
  if (!found) throw new Refusal("not_found", "There is no such agent.");
  return { agentId: found.id, session };
}

export async function readSessionUndo(actor: Actor, input: unknown): Promise<SessionUndo> {
  requireAbility(actor, "read");
  const { agentId, session } = await findSession(input);
  const actions = await inSession(agentId, session);
  const now = await databaseNow();
  const where = { ...actions, ...undoableBy(actor, now) };
  const ended = { ...actions, state: { in: ["settled", "failed"] } } satisfies Prisma.ActionWhereInput;
  const [listed, total, changed, unchanged, onlyByTick, ticks, latest] = await Promise.all([
    db().action.findMany({ where, orderBy: NEWEST_FIRST, take: MOST_LISTED }),
    db().action.count({ where }),
    db().action.count({ where: { ...ended, undoExtent: { not: null } } }),
    db().action.count({ where: { ...ended, undoWhy: CHANGED_NOTHING } }),
    db().action.count({ where: { ...ended, undoOnlyByTick: true, undoUntil: { gt: now } } }),
    db().action.aggregate({ where: { ...actions, undoUntil: { gt: now } }, _sum: { undoByTick: true } }),
    db().undo.findFirst({
      where: { walkedSession: session, action: { agentId } },
      include: { action: { select: { headline: true } } },
      orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    }),
  ]);
  return {
    changes: listed.map((action) => {
      const { kept, why } = undoPlanOf(action);
      return { id: action.id, headline: action.headline, restores: kept?.restores, why };
    }),
    total,
    staying: changed - unchanged - onlyByTick - total,
    byTick: ticks._sum.undoByTick ?? 0,
    latest: latest && {
      ...pick(latest, "id", "actionId", "status", "reason"),
      headline: latest.action.headline,
    },
  };
}

/** Undoes a session's changes one after another, newest first, and stops at the first that cannot be put back. */
export async function startSessionUndo(actor: Actor, input: unknown): Promise<string> {
  if (!mayDecide(actor)) throw lacking("decide");
  const { agentId, session } = await findSession(input);
  const actions = await inSession(agentId, session);
  const newest = await db().action.findFirst({
    // One that is being undone is found too, and refuses, so that a second click starts no second walk.
    where: { AND: [actions, { OR: [undoableBy(actor, await databaseNow()), { state: "reversing" }] }] },
    orderBy: NEWEST_FIRST,
    select: { id: true },
  });
  if (!newest)
    throw new Refusal("conflict", "This session has no change that you can still undo without a tick.");
  return startUndo(actor, newest.id, parseOrRefuse(undoSchema, input), session);
}
