import type pg from "pg";
import { Refusal } from "@/lib/core/refusal";
import {
  applyMigrations,
  hasTable,
  UNFINISHED_RESTORE,
  withMigrationLock,
  type Migration,
} from "../db/migrate";
import { readObjects } from "./catalog";
import { loadBackup } from "./load";
import { migrationsOf, type Backup } from "./read";

interface Restoring {
  migrations: Migration[];
  /** Runs on the loaded and migrated database, before any console can start on it. */
  finish(): Promise<void>;
  stop?: AbortSignal;
}

/** Only for a database that a restore found empty. The statements are one transaction. */
async function emptyAgain(client: pg.Client): Promise<void> {
  const objects = await readObjects(client);
  await client.query(objects.map(({ kind, name }) => `DROP ${kind} IF EXISTS ${name} CASCADE`).join(";"));
}

async function requireEmpty(client: pg.Client): Promise<void> {
  if (await hasTable(client, UNFINISHED_RESTORE)) return emptyAgain(client);
  const [first] = await readObjects(client);
  if (!first) return;
  throw new Refusal(
    "conflict",
    `The database is not empty: it has the ${first.kind.toLowerCase()} ${first.name}. A restore never replaces data, so give a new --data folder or an empty DATABASE_URL.`,
  );
}

/**
 * Restores into an empty database, and leaves it empty on failure. It cannot be one transaction, since before
 * PostgreSQL 17 an enum's added value is unusable until it commits. So a mark keeps consoles off until the end, and
 * lets the next restore clear what a killed one left.
 */
export function restoreDatabase(
  databaseUrl: string,
  backup: Backup,
  { migrations, finish, stop }: Restoring,
): Promise<{ migrated: string[]; leftOut: string[] }> {
  const own = migrationsOf(backup, migrations);
  return withMigrationLock(databaseUrl, async (client) => {
    await requireEmpty(client);
    await client.query(`CREATE TABLE ${UNFINISHED_RESTORE} ()`);
    try {
      await applyMigrations(client, own);
      const leftOut = await loadBackup(client, backup, stop);
      const migrated = await applyMigrations(client, migrations);
      await finish();
      stop?.throwIfAborted();
      await client.query(`DROP TABLE ${UNFINISHED_RESTORE}`);
      return { migrated, leftOut };
    } catch (error) {
      await emptyAgain(client).catch(() => undefined);
      throw error;
    }
  });
}
