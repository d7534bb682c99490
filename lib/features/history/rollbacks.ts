import type { z } from "zod";
import { rollbackFilterSchema, type HistoryRow } from "@/lib/core/api/history";
import { Refusal } from "@/lib/core/refusal";
import type { Differences, UndoExtent } from "@/lib/core/undo/types";
import { removedByRetention } from "@/lib/services/audit/retention-record";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { Prisma, type Undo, type UndoStatus } from "@/lib/services/db/generated/client";
import { isId } from "@/lib/services/db/ids";
import { toPage, type Page } from "@/lib/services/db/pages";
import { differencesIn } from "../undo/read";
import {
  agentNamed,
  allOf,
  during,
  PAGE_SIZE,
  personNamed,
  readFilter,
  requireReadablePerson,
} from "./filtering";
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
  /** What no undo of this action takes back. */
  notUndone: string | null;
}

export interface Rollback extends RollbackRow {
  action: HistoryRow;
  /** Null until it ends, and where its content was pruned. */
  differences: Differences | null;
  removedByRetention: boolean;
  otherAttempts: RollbackRow[];
}

type Stored = Undo & Pick<RollbackRow, "person" | "headline" | "agent" | "extent" | "notUndone">;

function select(where: Prisma.Sql, limit: number): Promise<Stored[]> {
  return db().$queryRaw<Stored[]>`
    SELECT u.*, p.name AS person, a.headline, g.name AS agent, a."undoExtent" AS extent,
      CASE WHEN a."undoExtent" <> 'full' THEN a."undoWhy" END AS "notUndone"
    FROM "Undo" u JOIN "Action" a ON a.id = u."actionId" JOIN "Agent" g ON g.id = a."agentId" JOIN "Person" p ON p.id = u."personId"
    WHERE ${where} ORDER BY u."createdAt" DESC, u.id DESC LIMIT ${limit}`;
}

function toRow(undo: Stored): RollbackRow {
  const { id, status, person, note, reason, walkedSession, actionId, headline, agent, extent, notUndone } =
    undo;
  const times = { createdAt: undo.createdAt.toISOString(), endedAt: undo.endedAt?.toISOString() ?? null };
  return {
    id,
    ...times,
    status,
    person,
    note,
    reason,
    walkedSession,
    actionId,
    headline,
    agent,
    extent,
    notUndone,
  };
}

export async function rollbacksOf(actionId: string): Promise<RollbackRow[]> {
  return (await select(sql`u."actionId" = ${actionId}::uuid`, PAGE_SIZE)).map(toRow);
}

export async function findRollbacks(
  filter: z.output<typeof rollbackFilterSchema>,
  size: number,
): Promise<Page<RollbackRow>> {
  const [agentId, personId] = [await agentNamed(filter.agent), await personNamed(filter.person)];
  const where = allOf([
    during('u."createdAt"', "u.id", filter),
    filter.status && sql`u.status = ${filter.status}::"UndoStatus"`,
    agentId && sql`a."agentId" = ${agentId}::uuid`,
    personId && sql`u."personId" = ${personId}::uuid`,
  ]);
  const { items, next } = toPage(await select(where, size + 1), size);
  return { items: items.map(toRow), next };
}

export async function listRollbacks(actor: Actor, input: unknown = {}): Promise<Page<RollbackRow>> {
  requireAbility(actor, "read");
  const filter = readFilter(rollbackFilterSchema, input);
  await requireReadablePerson(actor, filter.person);
  return findRollbacks(filter, PAGE_SIZE);
}

export async function readRollback(actor: Actor, id: string): Promise<Rollback> {
  requireAbility(actor, "read");
  const [undo] = isId(id) ? await select(sql`u.id = ${id}::uuid`, 1) : [];
  if (!undo) throw new Refusal("not_found", "There is no such rollback.");
  const differences = (await differencesIn(undo.endEventId)) ?? null;
  const [action] = await readRows([undo.actionId]);
  const otherAttempts = (await rollbacksOf(undo.actionId)).filter((other) => other.id !== id);
  const removed = await removedByRetention(undo.endEventId ? [undo.endEventId] : []);
  return {
    ...toRow(undo),
    action: action!,
    differences,
    removedByRetention: removed.size > 0,
    otherAttempts,
  };
}
