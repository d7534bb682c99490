import { createHash, randomUUID } from "node:crypto";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { Refusal } from "@/lib/core/refusal";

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

interface Migration {
  name: string;
  sql: string;
  checksum: string;
}

function readMigrations(folder: string): Migration[] {
  return readdirSync(folder)
    .filter((name) => existsSync(join(folder, name, "migration.sql")))
    .sort()
    .map((name) => {
      // An editor or a checkout may add a BOM or CRLF; it is still the same migration.
      const sql = readFileSync(join(folder, name, "migration.sql"), "utf8")
        .replace(/^\uFEFF/, "")
        .replaceAll("\r\n", "\n");
      return { name, sql, checksum: createHash("sha256").update(sql).digest("hex") };
    });
}

async function findPending(client: pg.Client, migrations: Migration[]): Promise<Migration[]> {
  const { rows: applied } = await client.query<{ name: string; checksum: string }>(
    `SELECT migration_name AS name, checksum FROM _prisma_migrations
     WHERE finished_at IS NOT NULL AND rolled_back_at IS NULL ORDER BY migration_name`,
  );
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

/** Applies the migrations in `folder` that the database lacks, and returns their names. Replicas may race. */
export async function migrate(databaseUrl: string, folder: string): Promise<string[]> {
  const migrations = readMigrations(folder);
  const client = new pg.Client({ connectionString: databaseUrl });
  // A lost connection also fails the query in flight, which reports it.
  client.on("error", () => {});
  await client.connect();
  try {
    await client.query("SELECT pg_advisory_lock($1)", [MIGRATION_LOCK]);
    await client.query(CREATE_HISTORY);
    const pending = await findPending(client, migrations);
    for (const migration of pending) await apply(client, migration);
    // PGlite's one session outlives the connection, and would keep the lock.
    await client.query("SELECT pg_advisory_unlock($1)", [MIGRATION_LOCK]);
    return pending.map(({ name }) => name);
  } finally {
    await client.end();
  }
}
