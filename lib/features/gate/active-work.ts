import { runEndSchema } from "@/lib/core/api/actions";
import { parseOrRefuse } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { requireAbility, requireAgent, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";

const MOST_LISTED = 50;
/** An agent that does not report the end of its runs is taken to have stopped after this long in silence. */
const QUIET_MINUTES = 10;

export interface ActiveWork {
  /** The call that is still running, or else the run's latest. */
  actionId: string;
  headline: string;
  agent: string;
  session: string | null;
  context: string | null;
  running: boolean;
  at: string;
}

/** What a freeze has not stopped: calls that were released before it, and runs that are still going. */
export async function listActiveWork(actor: Actor): Promise<ActiveWork[]> {
  requireAbility(actor, "read");
  const rows = await db().$queryRaw<(Omit<ActiveWork, "at"> & { at: Date })[]>`
    WITH frozen AS (
      SELECT a.id, a.name FROM "Agent" a, "Instance" i WHERE coalesce(i."frozenAt", a."frozenAt") IS NOT NULL
    ), running AS (
      SELECT * FROM "Action" WHERE state = 'released' AND kind = 'tool_call' AND "agentId" IN (SELECT id FROM frozen)
    ), latest AS (
      SELECT DISTINCT ON ("agentId", session) * FROM "Action"
      WHERE "agentId" IN (SELECT id FROM frozen) AND kind = 'tool_call' AND session IS NOT NULL
        AND "createdAt" > now() - make_interval(mins => ${QUIET_MINUTES}::int)
      ORDER BY "agentId", session, "createdAt" DESC
    )
    SELECT w.id AS "actionId", headline, frozen.name AS agent, session, context, state = 'released' AS running, "createdAt" AS at
    FROM (SELECT * FROM running UNION ALL SELECT * FROM latest l
      WHERE NOT EXISTS (SELECT FROM running r WHERE r."agentId" = l."agentId" AND r.session = l.session)
        AND NOT EXISTS (SELECT FROM "RunEnd" e WHERE e."agentId" = l."agentId" AND e.session = l.session AND e.at >= l."createdAt")) w
    JOIN frozen ON frozen.id = w."agentId"
    ORDER BY running DESC, at DESC LIMIT ${MOST_LISTED}`;
  return rows.map((row) => ({ ...row, at: row.at.toISOString() }));
}

export async function endRun(agent: Actor, input: unknown): Promise<{ ended: true }> {
  requireAgent(agent);
  const session = inertLine(parseOrRefuse(runEndSchema, input).session);
  await db().$executeRaw`
    WITH old AS (DELETE FROM "RunEnd" WHERE "agentId" = ${agent.id}::uuid AND session <> ${session}
      AND at < now() - make_interval(mins => ${QUIET_MINUTES}::int))
    INSERT INTO "RunEnd" ("agentId", session, at) VALUES (${agent.id}::uuid, ${session}, now())
    ON CONFLICT ("agentId", session) DO UPDATE SET at = now()`;
  return { ended: true };
}
