import type { HistoryRow } from "@/lib/core/api/history";
import { decisionOf } from "@/lib/core/history/decision";
import { db } from "@/lib/services/db/client";
import type { Action } from "@/lib/services/db/generated/client";
import { toPage, type Page } from "@/lib/services/db/pages";

type Named = Action & Pick<HistoryRow, "agent" | "deciderId" | "deciderName">;

function toRow(action: Named): HistoryRow {
  const decision = decisionOf(action);
  const decidedAt = decision === "none" ? null : (action.holdEndedAt ?? action.createdAt);
  return {
    id: action.id,
    createdAt: action.createdAt.toISOString(),
    kind: action.kind,
    headline: action.headline,
    agent: action.agent,
    session: action.session,
    parentSession: action.parentSession,
    context: action.context,
    tool: action.tool,
    score: action.score,
    verdict: action.verdict,
    rule: action.rule,
    policyVersion: action.policyVersion,
    decision,
    deciderKind: action.deciderKind,
    deciderName: action.deciderName,
    deciderId: action.deciderId,
    decidedAt: decidedAt?.toISOString() ?? null,
    state: action.state,
    endedAt: action.endedAt?.toISOString() ?? null,
    reason: action.reason,
    discrepancy: action.discrepancy,
    undoUntil: action.undoUntil?.toISOString() ?? null,
  };
}

/** In the order given. */
export async function readRows(ids: string[]): Promise<HistoryRow[]> {
  if (ids.length === 0) return [];
  const actions = await db().$queryRaw<Named[]>`
    SELECT a.*, (SELECT name FROM "Agent" WHERE id = a."agentId") AS agent,
      coalesce(latest."personId", a."grantId") AS "deciderId",
      CASE a."deciderKind" WHEN 'person' THEN (SELECT name FROM "Person" WHERE id = latest."personId")
        WHEN 'grant' THEN (SELECT name FROM "Grant" WHERE id = a."grantId")
        WHEN 'model' THEN a."deciderModel" END AS "deciderName"
    FROM unnest(${ids}::uuid[]) WITH ORDINALITY AS wanted(id, place) JOIN "Action" a USING (id)
      LEFT JOIN LATERAL (SELECT "personId" FROM "Decision"
        WHERE "actionId" = a.id AND a."deciderKind" = 'person' ORDER BY at DESC LIMIT 1) latest ON true
    ORDER BY place`;
  return actions.map(toRow);
}

export interface Found {
  id: string;
  createdAt: Date;
}

/** From one more than the page's size. */
export async function pageOfRows(found: Found[], size: number): Promise<Page<HistoryRow>> {
  const { items, next } = toPage(found, size);
  return { items: await readRows(items.map(({ id }) => id)), next };
}
