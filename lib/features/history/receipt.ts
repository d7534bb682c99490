import type { Entry, EventFacts, EventType } from "@/lib/services/audit/events";
import { requireAbility, OPERATOR, SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import { isId } from "@/lib/services/db/ids";
import { loadShown } from "../gate/shown";
import { noSuchAction, WITH_NAMES } from "../gate/wire";
import { toCard, type ActionCard } from "./card";

const MOST_STEPS = 200;

export interface Step {
  id: string;
  type: EventType;
  at: string;
  actor: string;
  facts: EventFacts;
  reason?: string;
  result?: string;
}

export interface Receipt {
  card: ActionCard;
  steps: Step[];
}

/** An action and its path, read from the audit log itself. */
export async function readReceipt(actor: Actor, id: string): Promise<Receipt> {
  requireAbility(actor, "read");
  const action = isId(id) ? await db().action.findUnique({ where: { id }, include: WITH_NAMES }) : null;
  if (!action) throw noSuchAction();
  const [now, shown, steps] = await Promise.all([databaseNow(), loadShown([action]), readSteps(id)]);
  return { card: toCard(actor, action, shown(id), now), steps };
}

async function readSteps(actionId: string): Promise<Step[]> {
  // Refused attempts come last when there are too many, so that a flood of them cannot hide the decision.
  const events = await db().$queryRaw<{ entry: string; body: string | null; name: string | null }[]>`
    SELECT e.entry, CASE WHEN e.id <> e."actionId" THEN c.body END AS body, coalesce(p.name, a.name, h.name) AS name
    FROM (SELECT *, (entry::jsonb->'actor'->>'id')::uuid AS "actorId" FROM "AuditEvent" WHERE "actionId" = ${actionId}::uuid
      ORDER BY type IN ('action.decision_refused', 'action.ran_unreleased'), serial LIMIT ${MOST_STEPS}) e
    LEFT JOIN "AuditContent" c ON c."eventId" = e.id
    LEFT JOIN "Person" p ON p.id = e."actorId" LEFT JOIN "Agent" a ON a.id = e."actorId" LEFT JOIN "Host" h ON h.id = e."actorId"
    ORDER BY e.serial`;
  return events.map(({ entry, body, name }) => {
    const { id, type, at, actor, facts = {} } = JSON.parse(entry) as Entry;
    const { reason, note, result } = JSON.parse(body ?? "{}") as Record<string, string | undefined>;
    const unnamed = actor.kind === "operator" ? OPERATOR : SYSTEM;
    return { id, type, at, actor: name ?? unnamed.name, facts, reason: reason ?? note, result };
  });
}
