import { toCard, type ActionCard } from "@/lib/actions/card";
import { loadShown } from "@/lib/actions/shown";
import { WITH_NAMES } from "@/lib/actions/wire";
import type { HistoryRow } from "@/lib/core/api/history";
import type { Ticked, UndoExtent } from "@/lib/core/undo/types";
import { bodyOf, type StoredBody } from "@/lib/services/audit/content";
import type { Entry, EventFacts, EventType } from "@/lib/services/audit/events";
import { readableDetails } from "@/lib/services/audit/readable";
import { removedByRetention } from "@/lib/services/audit/retention-record";
import { requireAbility, SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import { findById } from "@/lib/services/db/ids";
import { loadReach } from "../channels/delivery-state";
import { unnamed } from "./events";
import { rollbacksOf, type RollbackRow } from "./rollbacks";
import { readRows } from "./rows";

const MOST_STEPS = 200;

export interface ReceiptStep {
  id: string;
  type: EventType;
  at: string;
  actor: string;
  facts: EventFacts;
  reason?: string;
  result?: string;
  /** Of an undo. */
  ticked?: Ticked;
  /** On the first of a refusal's steps: how often it has been repeated in all. */
  times?: number;
}

/** One record of retention covers many actions, so this step has no time or facts of its own. */
const REMOVED = { type: "retention.applied", at: "", actor: SYSTEM.name, facts: {} } as const;

export interface Receipt {
  card: ActionCard;
  steps: ReceiptStep[];
}

export interface FullReceipt extends Receipt {
  row: HistoryRow;
  rollbacks: RollbackRow[];
}

/** An action and its path, read from the audit log itself. */
export async function readReceipt(actor: Actor, id: string): Promise<Receipt> {
  requireAbility(actor, "read");
  const action = await findById("action", id, (where) =>
    db().action.findUnique({ where, include: WITH_NAMES }),
  );
  const [now, shown, steps, reach] = await Promise.all([
    databaseNow(),
    loadShown([action]),
    readSteps(actor, id),
    loadReach([action]),
  ]);
  if ((await removedByRetention([id])).has(id)) steps.push({ ...REMOVED, id });
  // The entry keeps the extent when retention has removed the rest of what was shown.
  const extent = steps.find(({ type }) => type === "action.proposed")?.facts.undo as UndoExtent | undefined;
  const told = { undo: extent && { extent }, ...shown(id) };
  return { card: { ...toCard(actor, action, told, now), reach: reach(id) }, steps };
}

/** For the action's own page. */
export async function readFullReceipt(actor: Actor, id: string): Promise<FullReceipt> {
  const receipt = await readReceipt(actor, id);
  const [[row], rollbacks] = await Promise.all([readRows([id]), rollbacksOf(id)]);
  return { ...receipt, row: row!, rollbacks };
}

async function readSteps(reader: Actor, actionId: string): Promise<ReceiptStep[]> {
  // Refused attempts come last when there are too many, so that a flood of them cannot hide the decision.
  const events = await db().$queryRaw<
    ({ entry: string; name: string | null; times: number | null } & StoredBody)[]
  >`
    SELECT e.entry, c.body, c.deflated, r.times, coalesce(p.name, a.name, h.name) AS name
    FROM (SELECT *, (entry::jsonb->'actor'->>'id')::uuid AS "actorId" FROM "AuditEvent" WHERE "actionId" = ${actionId}::uuid
      ORDER BY type IN ('action.decision_refused', 'action.undo_refused', 'action.ran_unreleased', 'action.relabelled') OR type LIKE 'hermes.%', serial LIMIT ${MOST_STEPS}) e
    LEFT JOIN "AuditContent" c ON c."eventId" = e.id AND e.id <> e."actionId" LEFT JOIN "RefusalCount" r ON r."eventId" = e.id
    LEFT JOIN "Person" p ON p.id = e."actorId" LEFT JOIN "Agent" a ON a.id = e."actorId" LEFT JOIN "Host" h ON h.id = e."actorId"
    ORDER BY e.serial`;
  return events.map(({ entry, name, times, ...content }) => {
    const { id, type, at, actor, facts = {} } = JSON.parse(entry) as Entry;
    const { reason, note, result, ticked } = JSON.parse(bodyOf(content) ?? "{}") as Partial<
      ReceiptStep & { note: string }
    >;
    return {
      id,
      type,
      at,
      actor: name ?? unnamed(actor.kind),
      facts: readableDetails(reader, facts),
      reason: reason ?? note,
      result,
      ticked,
      times: times ?? undefined,
    };
  });
}
