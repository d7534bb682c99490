import { groupBy } from "@/lib/core/group";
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
