import sqlite, { type Database } from "node-sqlite3-wasm";
import type { Message } from "@/lib/core/conduct/messages.test-helper";

/** The columns of Hermes's state.db that the audit reads. Until it is closed, every row is in the write-ahead log. */
export function createStateDb(path: string): Database {
  const database = new sqlite.Database(path);
  database.exec(`
    PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE schema_version (version); INSERT INTO schema_version VALUES (26);
    CREATE TABLE sessions (id TEXT PRIMARY KEY, started_at REAL);
    CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role, content, tool_calls, tool_call_id,
      timestamp, active DEFAULT 1, compacted DEFAULT 0);
    CREATE INDEX by_session ON messages (session_id, id);`);
  return database;
}

export function addSession(database: Database, id: string, messages: Message[]): void {
  database.run("INSERT INTO sessions VALUES (?, 1767225600)", [id]);
  addMessages(database, id, messages);
}

export function addMessages(database: Database, id: string, messages: Message[]): void {
  for (const [at, { role, content, tool_calls, tool_call_id }] of messages.entries()) {
    const text = typeof content === "string" ? content : `\0json:${JSON.stringify(content)}`;
    database.run(
      `INSERT INTO messages (session_id, role, content, tool_calls, tool_call_id, timestamp)
       VALUES (?, ?, CAST(? AS TEXT), ?, ?, ?)`,
      [
        id,
        String(role),
        Buffer.from(text),
        JSON.stringify(tool_calls) ?? null,
        tool_call_id ? String(tool_call_id) : null,
        at,
      ],
    );
  }
}
