import type pg from "pg";
import { appliedMigrations } from "../db/migrate";
import { quote, readSequences, readTables, TRANSFER_SETTINGS, type Table } from "./catalog";
import { FORMAT, Tally, VERSION, type Header, type Keys, type TableLine } from "./format";

const ROWS_AT_ONCE = 1000;
/** A longer row is fetched alone, so that a batch has a bound whatever the rows hold. */
const LONG_ROW_BYTES = 16_384;

async function* rowsOf(client: pg.Client, { name, columns }: Table): AsyncGenerator<string[]> {
  const values = columns.map((column) => `${quote(column.name)}::text`).join(", ");
  const select = `SELECT ctid AS place, to_json(ARRAY[${values}])::text AS line FROM ONLY ${quote(name)}`;
  await client.query(`DECLARE dump NO SCROLL CURSOR FOR
    SELECT place, CASE WHEN octet_length(line) <= ${LONG_ROW_BYTES} THEN line END AS line FROM (${select} OFFSET 0) r`);
  for (;;) {
    const { rows } = await client.query<{ place: string; line: string | null }>(`FETCH ${ROWS_AT_ONCE} dump`);
    const short = rows.flatMap(({ line }) => line ?? []);
    if (short.length > 0) yield short;
    for (const { place } of rows.filter(({ line }) => line === null))
      yield [(await client.query(`${select} WHERE ctid = $1::tid`, [place])).rows[0].line];
    if (rows.length < ROWS_AT_ONCE) break;
  }
  await client.query("CLOSE dump");
}

/** The text of a backup, in pieces, from one snapshot. It changes nothing, and writers do not wait for it. */
export async function* dumpDatabase(
  client: pg.Client,
  keys: Keys,
  tally = new Tally(),
): AsyncGenerator<string> {
  const names = (await readTables(client)).map(({ name }) => quote(name));
  // Locked before the snapshot is taken, since a table that a migration rewrote after that would read as empty.
  await client.query(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${TRANSFER_SETTINGS};
    LOCK TABLE ${names.join(", ")} IN ACCESS SHARE MODE`);
  const header: Header = {
    format: FORMAT,
    version: VERSION,
    takenAt: (await client.query<{ now: Date }>("SELECT now()")).rows[0]!.now.toISOString(),
    migrations: await appliedMigrations(client),
    sequences: await readSequences(client),
    ...keys,
  };
  yield tally.add([JSON.stringify(header)]);
  for (const table of await readTables(client)) {
    const line: TableLine = { table: table.name, columns: table.columns.map(({ name }) => name) };
    yield tally.add([JSON.stringify(line)]);
    for await (const rows of rowsOf(client, table)) yield tally.add(rows);
  }
  await client.query("COMMIT");
  yield `${JSON.stringify(tally.end())}\n`;
}
