import type pg from "pg";
import { Refusal } from "@/lib/core/refusal";
import { quote, readHindrances, readTables, TRANSFER_SETTINGS, type Table } from "./catalog";
import type { TableLine } from "./format";
import { altered } from "./lines";
import { readParts, type Backup } from "./read";

/** Names and types come from the catalog. The file only chooses among them, and supplies values. */
function insertInto({ name, columns }: Table, given: TableLine, path: string): string {
  const places = columns.map((column) => given.columns.indexOf(column.name));
  if (places.includes(-1) || given.columns.length !== columns.length)
    throw new Refusal(
      "conflict",
      `In ${path}, the table ${name} has other columns than its migrations give it.`,
    );
  return `INSERT INTO ${quote(name)} (${columns.map((column) => quote(column.name)).join(", ")}) OVERRIDING SYSTEM VALUE
    SELECT ${columns.map(({ type }, n) => `(line->>${places[n]})::${type}`).join(", ")} FROM jsonb_array_elements($1::jsonb) line`;
}

async function insertRows(
  client: pg.Client,
  tables: Table[],
  backup: Backup,
  stop?: AbortSignal,
): Promise<string[]> {
  const strangers: string[] = [];
  let insert: string | undefined;
  for await (const part of readParts(backup.path)) {
    stop?.throwIfAborted();
    if ("table" in part) {
      const table = tables.find(({ name }) => name === part.table);
      insert = table && insertInto(table, part, backup.path);
      if (!table) strangers.push(part.table);
    } else if ("values" in part) {
      if (insert) await client.query(insert, [`[${part.values.join(",")}]`]);
    } else if ("end" in part && part.end.sha256 !== backup.sha256) {
      throw altered(backup.path, "it changed while it was being read");
    }
  }
  return strangers;
}

/**
 * Fills a new database that is at the backup's own migrations, in one transaction. No trigger fires, so the queues
 * are as they were. Returns the tables that were left out because no migration makes them.
 */
export async function loadBackup(client: pg.Client, backup: Backup, stop?: AbortSignal): Promise<string[]> {
  await client.query(`BEGIN; ${TRANSFER_SETTINGS}`);
  try {
    const tables = await readTables(client);
    const names = tables.map(({ name }) => quote(name)).join(", ");
    const { lift, putBack } = await readHindrances(client);
    // A migration may have added rows, which the backup has too.
    await client.query([...lift, `TRUNCATE ${names}`].join(";"));
    const strangers = await insertRows(client, tables, backup, stop);
    for (const statement of [...putBack, `ANALYZE ${names}`]) {
      stop?.throwIfAborted();
      await client.query(statement);
    }
    for (const [name, value] of Object.entries(backup.header.sequences))
      await client.query("SELECT setval(to_regclass(quote_ident($1)), $2)", [name, value]);
    await client.query("COMMIT");
    return strangers;
  } catch (error) {
    await client.query("ROLLBACK").catch(() => undefined);
    throw error;
  }
}
