import { reversibleUndo } from "@/lib/actions/undo-plan";
import { rollbackFilterSchema, type HistoryRow } from "@/lib/core/api/history";
import { Refusal } from "@/lib/core/refusal";
import { coversWorkspace, UNSEEN_ELSEWHERE } from "@/lib/core/undo/labels";
import { describeStaying } from "@/lib/core/undo/ticks";
import type { Differences, Ticked, UndoExtent } from "@/lib/core/undo/types";
import { removedByRetention } from "@/lib/services/audit/retention-record";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { Prisma, type Undo, type UndoStatus } from "@/lib/services/db/generated/client";
import { isId } from "@/lib/services/db/ids";
import { toPage, type Page } from "@/lib/services/db/pages";
import { differencesIn, tickedIn } from "../undo/records";
import { allOf, during, PAGE_SIZE, readListFilter } from "./filtering";
import { readRows } from "./rows";

const { sql } = Prisma;

/** One attempt to undo, whatever came of it. */
export interface RollbackRow {
  id: string;
  createdAt: string;
  endedAt: string | null;
  status: UndoStatus;
  person: string;
  /** Why the person undid it. */
  note: string | null;
  /** Why it is not done. */
  reason: string | null;
  /** Set when it was one step in undoing a whole session. */
  walkedSession: string | null;
  actionId: string;
  headline: string;
  agent: string;
  extent: UndoExtent | null;
  /** What this undo does not take back. */
  notUndone: string | null;
  /** Something that the action is known to have done stays. */
  isPartly: boolean;
  /** The undo that this one takes back, and the one that took this one back. */
  reversesId: string | null;
  reversedById: string | null;
}

export interface Rollback extends RollbackRow {
  action: HistoryRow;
  /** Null until it ends, and where its content was pruned. */
  differences: Differences | null;
  ticked: Ticked | null;
  /** Until when it can be taken back. */
  redoUntil: string | null;
  removedByRetention: boolean;
  otherAttempts: RollbackRow[];
}

type Stored = Omit<RollbackRow, "createdAt" | "endedAt" | "isPartly"> &
  Pick<Undo, "createdAt" | "endedAt" | "endEventId" | "stayed">;

function select(where: Prisma.Sql, limit: number): Promise<Stored[]> {
  return db().$queryRaw<Stored[]>`
    SELECT u.id, u."createdAt", u."endedAt", u.status, u.note, u.reason, u."walkedSession", u."actionId", u."endEventId",
      u.stayed, u."reversesId",
      (SELECT id FROM "Undo" WHERE "actionId" = u."actionId" AND "reversesId" = u.id AND status = 'done') AS "reversedById",
      p.name AS person, a.headline, g.name AS agent, a."undoExtent" AS extent,
      CASE WHEN a."undoExtent" <> 'full' AND u."reversesId" IS NULL THEN a."undoWhy" END AS "notUndone"
    FROM "Undo" u JOIN "Action" a ON a.id = u."actionId" JOIN "Agent" g ON g.id = a."agentId" JOIN "Person" p ON p.id = u."personId"
    WHERE ${where} ORDER BY u."createdAt" DESC, u.id DESC LIMIT ${limit}`;
}

function toRow({ createdAt, endedAt, endEventId: _private, stayed, ...undo }: Stored): RollbackRow {
  const isWhole = coversWorkspace({ extent: undo.extent, why: undo.notUndone });
  const beyond = isWhole ? UNSEEN_ELSEWHERE : undo.notUndone;
  return {
    ...undo,
    extent: stayed ? "partial" : undo.extent,
    notUndone: [stayed && describeStaying(stayed), beyond].filter(Boolean).join(" ") || null,
    isPartly: Boolean(stayed) || (undo.extent === "partial" && !isWhole),
    createdAt: createdAt.toISOString(),
    endedAt: endedAt?.toISOString() ?? null,
  };
}

export async function rollbacksOf(actionId: string): Promise<RollbackRow[]> {
  return (await select(sql`u."actionId" = ${actionId}::uuid`, PAGE_SIZE)).map(toRow);
}

export async function listRollbacks(
  actor: Actor,
  input?: unknown,
  size = PAGE_SIZE,
): Promise<Page<RollbackRow>> {
  const { agentId, personId, ...filter } = await readListFilter(actor, rollbackFilterSchema, input);
  const where = allOf([
    during('u."createdAt"', "u.id", filter),
    filter.status && sql`u.status = ${filter.status}::"UndoStatus"`,
    agentId && sql`a."agentId" = ${agentId}::uuid`,
    personId && sql`u."personId" = ${personId}::uuid`,
  ]);
  const { items, next } = toPage(await select(where, size + 1), size);
  return { items: items.map(toRow), next };
}

export async function readRollback(actor: Actor, id: string): Promise<Rollback> {
  requireAbility(actor, "read");
  const [undo] = isId(id) ? await select(sql`u.id = ${id}::uuid`, 1) : [];
  if (!undo) throw new Refusal("not_found", "There is no such rollback.");
  const differences = (await differencesIn(undo.endEventId)) ?? null;
  const [action] = await readRows([undo.actionId]);
  const redo = reversibleUndo(await db().action.findUniqueOrThrow({ where: { id: undo.actionId } }));
  const otherAttempts = (await rollbacksOf(undo.actionId)).filter((other) => other.id !== id);
  const removed = await removedByRetention(undo.endEventId ? [undo.endEventId] : []);
  return {
    ...toRow(undo),
    action: action!,
    differences,
    ticked: (await tickedIn(id)) ?? null,
    redoUntil: redo?.undoId === id ? redo.until : null,
    removedByRetention: removed.size > 0,
    otherAttempts,
  };
}
