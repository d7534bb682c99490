import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Database } from "node-sqlite3-wasm";
import { decoded } from "@/lib/core/conduct/transcript";
import type { Transcript } from "@/lib/core/conduct/types";
import { Refusal } from "@/lib/core/refusal";
import { copyDatabase } from "./private-copy";

const KNOWN_SCHEMA = 31;
const NEEDED = {
  sessions: ["id", "started_at"],
  messages: ["id", "session_id", "role", "content", "tool_calls", "tool_call_id", "timestamp"],
};
/** Hermes marks list-shaped content so. The library cuts text at a NUL, so content is read as bytes. */
const JSON_MARK = "\0json:";
const UTF8 = new TextDecoder();

type Row = Record<string, unknown>;

function columnsOf(database: Database, table: string): Set<unknown> {
  return new Set(database.all("SELECT name FROM pragma_table_info(?)", [table]).map(({ name }) => name));
}

/** Refuses what cannot be read, and returns a caution about what can but is newer. */
function checkSchema(database: Database): string | undefined {
  const isVersioned = columnsOf(database, "schema_version").has("version");
  const version = isVersioned ? Number(database.get("SELECT max(version) AS n FROM schema_version")?.n) : 0;
  const newer = `Its schema, version ${version}, is newer than version ${KNOWN_SCHEMA}, the last that Countersign knows`;
  const [missing] = Object.entries(NEEDED).flatMap(([table, names]) => {
    const columns = columnsOf(database, table);
    return names.filter((name) => !columns.has(name)).map((name) => `${table}.${name}`);
  });
  if (version <= KNOWN_SCHEMA) {
    if (!missing) return undefined;
    throw new Refusal(
      "invalid",
      `It has no ${missing}, so it is not Hermes's state.db, or has a newer schema.`,
    );
  }
  if (missing) throw new Refusal("invalid", `${newer}, and has no ${missing}. Update Countersign.`);
  return `${newer}. It was audited, but may hold history that was not read. Update Countersign.`;
}

/** Compaction archives a session's rows and then writes the latest again. Rewound rows are left out, as Hermes does. */
function messagesOf(rows: Row[], withTimes: boolean): Row[] {
  const archived = new Set<string>();
  return rows.flatMap(({ role, bytes, tool_calls, tool_call_id, timestamp, active, compacted }) => {
    if (active === 0 && !compacted) return [];
    const text = bytes instanceof Uint8Array ? UTF8.decode(bytes) : "";
    if (compacted || archived.size > 0) {
      const key = JSON.stringify([role, timestamp, tool_call_id ?? tool_calls ?? text]);
      if (archived.has(key)) return [];
      if (compacted) archived.add(key);
    }
    const content = text.startsWith(JSON_MARK) ? decoded(text.slice(JSON_MARK.length)) : text;
    return [{ role, content, tool_calls, tool_call_id, ...(withTimes && { timestamp }) }];
  });
}

/** A session whose messages have not been read. Its methods work until the next session is taken. */
export interface StoredSession {
  id: string;
  /** Of the database's sessions, how many have been given, from 0 to 1. */
  share: number;
  /** `stamp` differs once a message has been added, replaced, rewound or compacted. */
  activity(): { stamp: string; lastMs: number };
  read(options?: { withTimes: boolean }): Transcript;
}

function* sessionsIn(database: Database, source: string): Iterable<StoredSession> {
  const columns = columnsOf(database, "messages");
  const flags = ["active", "compacted"].filter((name) => columns.has(name));
  const wanted = [
    "role",
    "CAST(content AS BLOB) AS bytes",
    "tool_calls",
    "tool_call_id",
    "timestamp",
    ...flags,
  ];
  const sums = [
    "count(*)",
    "max(id)",
    "max(timestamp) AS last",
    ...flags.map((flag) => `total(id * ${flag})`),
  ];
  const count = Number(database.get("SELECT count(*) AS n FROM sessions")?.n);
  const sessions = database.prepare("SELECT id, started_at FROM sessions ORDER BY started_at, id");
  const messages = database.prepare(`SELECT ${wanted.join()} FROM messages WHERE session_id = ? ORDER BY id`);
  const activity = database.prepare(`SELECT ${sums.join()} FROM messages WHERE session_id = ?`);
  let given = 0;
  try {
    for (const session of sessions.iterate()) {
      const id = String(session.id);
      const startedMs = Number(session.started_at ?? NaN) * 1000;
      yield {
        id,
        share: ++given / count,
        activity() {
          const [row = {}] = activity.all([id]);
          const lastMs = Math.max(startedMs || 0, Number(row.last) * 1000 || 0);
          return { stamp: Object.values(row).join(), lastMs };
        },
        read: ({ withTimes } = { withTimes: false }) => ({
          id,
          conversation: id,
          time: new Date(startedMs).toJSON() ?? undefined,
          source,
          format: "database",
          messages: messagesOf(messages.all([id]), withTimes),
        }),
      };
    }
  } finally {
    for (const statement of [sessions, messages, activity]) statement.finalize();
  }
}

/** Each session of a state.db, oldest first. */
export async function* storedSessions(
  path: string,
  onCaution: (caution: string) => void,
): AsyncIterable<StoredSession> {
  // Loading it takes memory, which a companion that never reads a session should not pay.
  const { default: sqlite } = await import("node-sqlite3-wasm");
  const folder = fs.mkdtempSync(join(tmpdir(), "countersign-history-"));
  let database: Database | undefined;
  try {
    await copyDatabase(path, join(folder, "state.db"));
    database = new sqlite.Database(join(folder, "state.db"), { fileMustExist: true });
    database.exec("PRAGMA locking_mode = EXCLUSIVE");
    const caution = checkSchema(database);
    if (caution) onCaution(caution);
    // The open files stay readable, and an interrupted audit leaves no conversations behind.
    fs.rmSync(folder, { recursive: true });
    yield* sessionsIn(database, path);
  } finally {
    database?.close();
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** Each session's messages, with the share of the sessions that has been read. */
export async function* readStateDb(
  path: string,
  onCaution: (caution: string) => void,
): AsyncIterable<[Transcript, share: number]> {
  for await (const session of storedSessions(path, onCaution)) yield [session.read(), session.share];
}
