import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { Refusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";

// Prisma's own lock and table, so that its tools accept this history and never run alongside.
const MIGRATION_LOCK = 72707369;
const CREATE_HISTORY = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

/** A table that exists only while a restore fills the database, so that no console starts on half of one. */
export const UNFINISHED_RESTORE = "_unfinished_restore";

export interface Migration {
  name: string;
  sql: string;
  checksum: string;
}

export function readMigrations(folder: string): Migration[] {
  return readdirSync(folder)
    .filter((name) => existsSync(join(folder, name, "migration.sql")))
    .sort()
    .map((name) => {
      // An editor or a checkout may add a BOM or CRLF; it is still the same migration.
      const sql = readFileSync(join(folder, name, "migration.sql"), "utf8")
        .replace(/^\uFEFF/, "")
        .replaceAll("\r\n", "\n");
      return { name, sql, checksum: sha256(sql) };
    });
}

export type AppliedMigration = Omit<Migration, "sql">;

export async function appliedMigrations(client: pg.Client): Promise<AppliedMigration[]> {
  const { rows } = await client.query<AppliedMigration>(
    `SELECT migration_name AS name, checksum FROM _prisma_migrations
     WHERE finished_at IS NOT NULL AND rolled_back_at IS NULL ORDER BY migration_name`,
  );
  return rows;
}

export async function hasTable(client: pg.Client, name: string): Promise<boolean> {
  return (await client.query("SELECT WHERE to_regclass(quote_ident($1)) IS NOT NULL", [name])).rowCount === 1;
}

export async function refuseUnfinishedRestore(client: pg.Client): Promise<void> {
  if (await hasTable(client, UNFINISHED_RESTORE))
    throw new Refusal("conflict", "A restore into this database did not finish. Run it again.");
}

async function findPending(client: pg.Client, migrations: Migration[]): Promise<Migration[]> {
  const applied = await appliedMigrations(client);
  for (const { name, checksum } of applied) {
    const known = migrations.find((migration) => migration.name === name);
    if (!known) {
      throw new Refusal(
        "conflict",
        `The database has the migration ${name}, so it belongs to a newer Countersign or to another program. Upgrade, or use another database.`,
      );
    }
    if (known.checksum !== checksum) {
      throw new Refusal(
        "conflict",
        `The migration ${name} was edited after this database applied it. Restore the file, and put the change in a new migration.`,
      );
    }
  }
  return migrations.filter(({ name }) => !applied.some((row) => row.name === name));
}

async function apply(client: pg.Client, { name, sql, checksum }: Migration): Promise<void> {
  await client.query("BEGIN");
  try {
    await client.query(sql);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, clock_timestamp(), 1)`,
      [randomUUID(), checksum, name],
    );
    await client.query("COMMIT");
  } catch (error) {
    if (!(error instanceof pg.DatabaseError)) throw error;
    await client.query("ROLLBACK");
    throw new Refusal("conflict", `The migration ${name} failed and changed nothing: ${error.message}.`);
  }
}

/** Call with the lock held. Returns the names of those that the database lacked. */
export async function applyMigrations(client: pg.Client, migrations: Migration[]): Promise<string[]> {
  await client.query(CREATE_HISTORY);
  const pending = await findPending(client, migrations);
  for (const migration of pending) await apply(client, migration);
  return pending.map(({ name }) => name);
}

export async function withConnection<T>(
  databaseUrl: string,
  work: (client: pg.Client) => Promise<T>,
): Promise<T> {
  const client = new pg.Client({ connectionString: databaseUrl });
  // A lost connection also fails the query in flight, which reports it.
  client.on("error", () => {});
  await client.connect();
  try {
    return await work(client);
  } finally {
    await client.end();
  }
}

/** Every console that starts on this database waits for `work`. */
export function withMigrationLock<T>(
  databaseUrl: string,
  work: (client: pg.Client) => Promise<T>,
): Promise<T> {
  return withConnection(databaseUrl, async (client) => {
    await client.query("SELECT pg_advisory_lock($1)", [MIGRATION_LOCK]);
    const result = await work(client);
    // PGlite's one session outlives the connection, and would keep the lock.
    await client.query("SELECT pg_advisory_unlock($1)", [MIGRATION_LOCK]);
    return result;
  });
}

/** Applies the migrations in `folder` that the database lacks, and returns their names. Replicas may race. */
export async function migrate(databaseUrl: string, folder: string): Promise<string[]> {
  const migrations = readMigrations(folder);
  return withMigrationLock(databaseUrl, async (client) => {
    await refuseUnfinishedRestore(client);
    return applyMigrations(client, migrations);
  });
}
