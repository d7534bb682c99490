import { may, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";

const MOST_VALUES = 100;

export interface Choices {
  agents: string[];
  people: { id: string; name: string }[];
  tools: string[];
}

/** What the filters offer. Whoever may not read who has access is offered only those who have decided or undone. */
export async function readChoices(actor: Actor): Promise<Choices> {
  requireAbility(actor, "read");
  const [agents, people, tools] = await Promise.all([
    db().agent.findMany({ select: { name: true }, orderBy: { name: "asc" } }),
    db().$queryRaw<Choices["people"]>`
      SELECT id, name FROM "Person" p WHERE ${may(actor, "audit")}
        OR (SELECT true FROM "Decision" WHERE "personId" = p.id LIMIT 1) OR id IN (SELECT "personId" FROM "Undo")
      ORDER BY name`,
    // Steps from one name to the next in the index, where DISTINCT would read every action.
    db().$queryRaw<{ tool: string }[]>`
      WITH RECURSIVE names AS (
        SELECT min(tool) AS tool FROM "Action"
        UNION ALL SELECT (SELECT min(tool) FROM "Action" WHERE tool > names.tool) FROM names WHERE tool IS NOT NULL
      ) SELECT tool FROM names WHERE tool IS NOT NULL LIMIT ${MOST_VALUES}`,
  ]);
  return { agents: agents.map(({ name }) => name), people, tools: tools.map(({ tool }) => tool) };
}
