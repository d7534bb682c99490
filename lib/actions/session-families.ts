import { groupBy } from "@/lib/core/group";
import { planAfresh } from "@/lib/services/db/plan-afresh";

/** For each of an agent's sessions that has any, its subagents at every depth. An agent's claims may form a circle. */
export async function familiesOf(agentId: string, sessions: string[]): Promise<Map<string, string[]>> {
  const rows = await planAfresh(
    (tx) => tx.$queryRaw<{ root: string; session: string }[]>`
      WITH RECURSIVE family(root, session) AS (
        SELECT root, root FROM unnest(${sessions}::text[]) root
        UNION SELECT family.root, a.session FROM family JOIN "Action" a ON a."parentSession" = family.session
        WHERE a."agentId" = ${agentId}::uuid AND a.session IS NOT NULL
      ) SELECT * FROM family WHERE session <> root ORDER BY session`,
  );
  const families = [...groupBy(rows, ({ root }) => root)];
  return new Map(families.map(([root, members]) => [root, members.map(({ session }) => session)]));
}
