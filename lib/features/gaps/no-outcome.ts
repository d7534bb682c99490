import { withAction } from "@/lib/actions/transition";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";

const BATCH = 200;
const TYPE = "gap.no_outcome";

/** What a person, a grant or a model let run, and whose end nobody reported. A routine release is no approval. */
export async function findMissingOutcomes(): Promise<void> {
  const lost = await db().$queryRaw<{ id: string; name: string }[]>`
    SELECT a.id, g.name FROM "Action" a JOIN "Agent" g ON g.id = a."agentId"
    WHERE a.state = 'unknown' AND a."endedAt" IS NULL AND a."deciderKind" <> 'rule'
      AND NOT EXISTS (SELECT FROM "AuditEvent" WHERE "actionId" = a.id AND type = ${TYPE}) LIMIT ${BATCH}`;
  for (const { id, name } of lost) {
    await withAction(id, async ({ tx, action }) => {
      const noted = await tx.auditEvent.count({ where: { actionId: id, type: TYPE } });
      if (noted > 0 || action.state !== "unknown") return;
      await recordEvent(tx, {
        type: TYPE,
        actor: SYSTEM,
        actionId: id,
        facts: { agent: action.agentId, decider: action.deciderKind },
        content: { session: action.session },
        alert: {
          key: `no outcome ${action.agentId}`,
          message: `“${action.headline}” was approved, and ${name} never reported how it ended.`,
        },
      });
    });
  }
}
