import { createHash } from "node:crypto";
import { eachShown } from "@/lib/actions/shown";
import { exportSchema, historyRowSchema } from "@/lib/core/api/history";
import { CSV_START, csvRow, type Cell } from "@/lib/core/text/csv";
import { inertLine } from "@/lib/core/text/inert";
import { describeStaying } from "@/lib/core/undo/ticks";
import type { UndoExtent } from "@/lib/core/undo/types";
import { recordEvent } from "@/lib/services/audit/record";
import { REMOVED_TEXT, removedByRetention } from "@/lib/services/audit/retention-record";
import type { Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Action } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import type { Page } from "@/lib/services/db/pages";
import { requireExporter } from "../audit/export";
import { listEvents } from "./events";
import { readFilter } from "./filtering";
import { listHistory } from "./list";
import { listRollbacks } from "./rollbacks";

const BATCH = 500;

/** A spreadsheet's cell holds 32,767. The action's page and its receipt have all of a longer call. */
const LONGEST_CALL = 8000;

interface Told {
  /** Masked. */
  call: string | null;
  undoAsShown: UndoExtent | null;
}

/** What was shown of each action, which for a staged write is its latest preview. */
async function loadTold(ids: string[]): Promise<Map<string, Told>> {
  const rows = await db().$queryRaw<(Omit<Told, "call"> & Pick<Action, "id" | "kind" | "shownLength">)[]>`
    SELECT id, kind, "shownLength",
      CASE WHEN kind = 'staged_write' THEN 'full'
        ELSE coalesce("undoAsShown"->>'extent', (SELECT entry::json->'facts'->>'undo' FROM "AuditEvent" WHERE id = a.id)) END AS "undoAsShown"
    FROM "Action" a WHERE id = ANY (${ids}::uuid[])`;
  const removed = await removedByRetention(ids);
  const told = new Map<string, Told>();
  for await (const [{ id, undoAsShown }, { display }] of eachShown(rows)) {
    const call =
      display.length > LONGEST_CALL ? `${display.slice(0, LONGEST_CALL).toWellFormed()}…` : display;
    told.set(id, { call: removed.has(id) ? REMOVED_TEXT : call || null, undoAsShown });
  }
  return told;
}

interface Source {
  columns: string[];
  read(reader: Actor, filter: object, size: number): Promise<Page<object>>;
}

const SOURCES = {
  actions: {
    columns: [
      ...Object.keys(historyRowSchema.omit({ undo: true }).shape),
      "call",
      "undoAsShown",
      "undo",
      "undoWhy",
    ],
    async read(reader, filter, size) {
      const { items, next } = await listHistory(reader, filter, size);
      const told = await loadTold(items.map(({ id }) => id));
      const rows = items.map(({ undo, ...row }) => {
        const stays = row.state === "undone" && undo?.byTick ? describeStaying(undo.byTick) : undefined;
        const undoWhy = [undo?.why, stays].filter(Boolean).join(" ") || null;
        return { ...row, ...told.get(row.id), undo: stays ? "partial" : (undo?.extent ?? null), undoWhy };
      });
      return { items: rows, next };
    },
  },
  events: {
    columns: [
      "id",
      "at",
      "type",
      "actorKind",
      "actor",
      "summary",
      "actionId",
      "headline",
      "rollbackId",
      "details",
    ],
    read: listEvents,
  },
  rollbacks: {
    columns: [
      "id",
      "createdAt",
      "endedAt",
      "status",
      "person",
      "note",
      "reason",
      "actionId",
      "headline",
      "agent",
      "extent",
      "notUndone",
      "reversesId",
    ],
    read: listRollbacks,
  },
} satisfies Record<string, Source>;

type Row = Record<string, Cell | object>;

const asCell = (value: Cell | object): Cell =>
  value && typeof value === "object" ? JSON.stringify(value) : value;

const FORMATS = {
  csv: {
    contentType: "text/csv; charset=utf-8",
    start: (columns: string[]) => CSV_START + csvRow(columns),
    line: (row: Row, columns: string[]) => csvRow(columns.map((name) => asCell(row[name]))),
  },
  jsonl: {
    contentType: "application/jsonl; charset=utf-8",
    start: () => "",
    line: (row: Row, columns: string[]) =>
      `${JSON.stringify(Object.fromEntries(columns.map((name) => [name, row[name]])))}\n`,
  },
};

export interface Export {
  fileName: string;
  contentType: string;
  /** Each batch is read when the one before has been taken, so memory stays flat. */
  chunks: AsyncGenerator<string>;
}

/** Every row of a filter, newest first. It is on the record before its first byte, and again with its hash at the end. */
export async function exportHistory(actor: Actor, input: unknown): Promise<Export> {
  requireExporter(actor);
  const { of, format, cursor: _pageShown, ...filter } = readFilter(exportSchema, input);
  const { columns, read }: Source = SOURCES[of];
  const { contentType, start, line } = FORMATS[format];
  // Read now, so that a bad filter is refused with a status and not halfway through a file.
  const first = await read(actor, filter, BATCH);
  const id = newId();
  const asked = Object.entries(filter).map(([name, value]) => [name, inertLine(String(value))]);
  await recordEvent(db(), {
    id,
    type: "history.exported",
    actor,
    facts: { of, format },
    content: { filter: Object.fromEntries(asked) },
  });

  async function* chunks(): AsyncGenerator<string> {
    const digest = createHash("sha256");
    let rows = 0;
    for (let page = first; ; page = await read(actor, { ...filter, cursor: page.next }, BATCH)) {
      const text =
        (page === first ? start(columns) : "") + page.items.map((row) => line(row as Row, columns)).join("");
      rows += page.items.length;
      digest.update(text);
      yield text;
      if (!page.next) break;
    }
    const facts = { export: id, of, rows, sha256: digest.digest("hex") };
    await recordEvent(db(), { type: "history.export_finished", actor, facts });
  }
  const stamp = (await databaseNow()).toISOString().slice(0, 19).replaceAll(":", "");
  return { fileName: `countersign-${of}-${stamp}Z.${format}`, contentType, chunks: chunks() };
}
