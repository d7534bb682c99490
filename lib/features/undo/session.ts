import { z } from "zod";
import { undoPlanOf } from "@/lib/actions/undo-plan";
import { pick } from "@/lib/core/pick";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { lacking, mayDecide, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Undo } from "@/lib/services/db/generated/client";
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
  /** The newest step of the latest walk back. */
  latest: (Pick<Undo, "id" | "actionId" | "status" | "reason"> & { headline: string }) | null;
}

async function findSession(input: unknown): Promise<{ agentId: string; session: string }> {
  const { agent, session } = parseOrRefuse(sessionSchema, input);
  const found = await db().agent.findUnique({ where: { name: agent }, select: { id: true } });
  if (!found) throw new Refusal("not_found", "There is no such agent.");
  return { agentId: found.id, session };
}

export async function readSessionUndo(actor: Actor, input: unknown): Promise<SessionUndo> {
  requireAbility(actor, "read");
  const { agentId, session } = await findSession(input);
  const actions = await inSession(agentId, session);
  const where = { ...actions, ...undoableBy(actor, await databaseNow()) };
  const [listed, total, changed, latest] = await Promise.all([
    db().action.findMany({ where, orderBy: NEWEST_FIRST, take: MOST_LISTED }),
    db().action.count({ where }),
    db().action.count({
      where: { ...actions, state: { in: ["settled", "failed"] }, undoExtent: { not: null } },
    }),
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
    staying: changed - total,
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
  if (!newest) throw new Refusal("conflict", "This session has no change that you can still undo.");
  return startUndo(actor, newest.id, input, session);
}
