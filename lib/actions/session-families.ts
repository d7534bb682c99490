import { groupBy } from "@/lib/core/group";
import { db } from "@/lib/services/db/client";
import type { Action } from "@/lib/services/db/generated/client";
import { planAfresh } from "@/lib/services/db/plan-afresh";

type Link = Record<"root" | "session" | "parent", string>;

/** Each subagent below one of the roots, with its parent, the nearest first. An agent's claims may form a circle. */
export function linksBelow(agentId: string, roots: string[]): Promise<Link[]> {
  return planAfresh(
    (tx) => tx.$queryRaw<Link[]>`
      WITH RECURSIVE family(root, session, parent) AS (
        SELECT root, root, NULL::text FROM unnest(${roots}::text[]) root
        UNION SELECT root, a.session, a."parentSession" FROM family JOIN "Action" a ON a."parentSession" = family.session
        WHERE a."agentId" = ${agentId}::uuid AND a.session <> root
      ) SELECT * FROM family WHERE parent IS NOT NULL`,
  );
}

/** Gives any of these sessions, followed by its subagents at every depth. */
export async function familiesOf(agentId: string, roots: string[]): Promise<(root: string) => string[]> {
  const links = groupBy(await linksBelow(agentId, roots), ({ root }) => root);
  return (root) => [
    root,
    ...new Set(
      links
        .get(root)
        ?.map(({ session }) => session)
        .sort(),
    ),
  ];
}

/** Since the first call of an action's session or, for a subagent, of any session above it. */
export async function secondsInSession({
  agentId,
  session,
  parentSession,
  createdAt,
}: Action): Promise<number> {
  // The agent is compared as text, so that the plan cannot prefer its index to the session's.
  const [{ seconds }] = await db().$queryRaw<[{ seconds: number }]>`
    WITH RECURSIVE above(parent, began) AS (
      SELECT unnest(ARRAY[${session}, ${parentSession}]::text[]), ${createdAt}::timestamptz
      UNION SELECT first.* FROM above, LATERAL (
        SELECT "parentSession", "createdAt"::timestamptz FROM "Action"
        WHERE session = above.parent AND "agentId"::text = ${agentId} ORDER BY "createdAt" LIMIT 1) first
    ) SELECT greatest(0, extract(epoch FROM now() - min(began)))::float8 AS seconds FROM above`;
  return seconds;
}
