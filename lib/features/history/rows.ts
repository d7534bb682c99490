import { undoStatusOf } from "@/lib/actions/undo-label";
import { historyRowSchema, type HistoryRow } from "@/lib/core/api/history";
import { decisionOf } from "@/lib/core/history/decision";
import { pick } from "@/lib/core/pick";
import { db } from "@/lib/services/db/client";
import type { Action } from "@/lib/services/db/generated/client";
import { toPage, type Page } from "@/lib/services/db/pages";

const COLUMNS = historyRowSchema.keyof().options;

type Named = Action & Pick<HistoryRow, "agent" | "deciderId" | "deciderName">;

function toRow(action: Named): HistoryRow {
  const decision = decisionOf(action);
  const decidedAt = decision === "none" ? null : (action.holdEndedAt ?? action.createdAt);
  const row = {
    ...action,
    createdAt: action.createdAt.toISOString(),
    decision,
    decidedAt: decidedAt?.toISOString() ?? null,
    endedAt: action.endedAt?.toISOString() ?? null,
    undoUntil: action.undoUntil?.toISOString() ?? null,
    undo: undoStatusOf(action),
  };
  return pick(row, ...COLUMNS);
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
