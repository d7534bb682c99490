import { linksBelow } from "@/lib/actions/session-families";
import { sessionFilterSchema, type HistoryRow } from "@/lib/core/api/history";
import { nest, type Branch } from "@/lib/core/history/timeline";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { planAfresh } from "@/lib/services/db/plan-afresh";
import { agentNamed, allOf, readFilter } from "./filtering";
import { pageOfRows, type Found } from "./rows";

const PAGE_SIZE = 200;

export interface Timeline {
  /** The agents that have a session of this name. The rest is filled only when there is exactly one. */
  agents: string[];
  /** Set for a subagent's session, and empty if its parent is not known. */
  parent: string | null;
  actions: number;
  tree: Branch<HistoryRow>;
  next: string | null;
}

/** A session's actions, oldest first, with each subagent's under its parent. */
export async function readTimeline(actor: Actor, input: unknown): Promise<Timeline> {
  requireAbility(actor, "read");
  const { id: session, agent: name, cursor } = readFilter(sessionFilterSchema, input);
  const agents = await db().agent.findMany({
    where: {
      id: await agentNamed(name),
      actions: { some: { OR: [{ session }, { parentSession: session }] } },
    },
    select: { id: true, name: true },
    orderBy: { name: "asc" },
  });
  const names = agents.map((agent) => agent.name);
  if (agents.length !== 1)
    return { agents: names, parent: null, actions: 0, tree: nest(session, {}, []), next: null };

  const agentId = agents[0]!.id;
  const links = await linksBelow(agentId, [session]);
  // The first link to a session is the nearest to the root, and so is part of no circle.
  const parents = Object.fromEntries(links.toReversed().map((link) => [link.session, link.parent]));
  const inFamily = Prisma.sql`"agentId" = ${agentId}::uuid AND session = ANY (${[session, ...Object.keys(parents)]}::text[])`;
  const later = cursor && Prisma.sql`("createdAt", id) > (${cursor.at}, ${cursor.id}::uuid)`;
  const { found, totals } = await planAfresh(async (tx) => ({
    found: await tx.$queryRaw<Found[]>`
      WITH family AS MATERIALIZED (SELECT id, "createdAt" FROM "Action" WHERE ${allOf([inFamily, later])})
      SELECT * FROM family ORDER BY "createdAt", id LIMIT ${PAGE_SIZE + 1}`,
    totals: await tx.$queryRaw<[Pick<Timeline, "actions" | "parent">]>`
      SELECT count(*)::int AS actions, max("parentSession") FILTER (WHERE session = ${session}) AS parent
      FROM "Action" WHERE ${inFamily}`,
  }));
  const { items, next } = await pageOfRows(found, PAGE_SIZE);
  return { agents: names, ...totals[0], tree: nest(session, parents, items), next };
}
