import { config } from "../config";
import { db } from "./client";

const CHECKPOINT_AFTER_BYTES = 32 * 2 ** 20;

/**
 * PGlite has none of PostgreSQL's background processes. Without this, its write-ahead log would grow until the console
 * stops, and dead rows for ever. The thresholds for a table are autovacuum's.
 */
export async function keepUpEmbeddedDatabase(): Promise<void> {
  if (config.storage !== "pglite") return;
  const [{ due }] = await db().$queryRaw<[{ due: boolean }]>`
    SELECT pg_current_wal_insert_lsn() - redo_lsn > ${CHECKPOINT_AFTER_BYTES} AS due FROM pg_control_checkpoint()`;
  if (due) await db().$executeRaw`CHECKPOINT`;

  const [stale] = await db().$queryRaw<{ name: string }[]>`
    SELECT relid::regclass::text AS name FROM pg_stat_all_tables s JOIN pg_class c ON c.oid = s.relid
    WHERE schemaname IN ('public', 'pg_catalog') AND s.relname <> 'pg_statistic'
      AND (n_dead_tup > 50 + 0.2 * reltuples OR n_mod_since_analyze > 50 + 0.1 * reltuples)
    ORDER BY last_vacuum NULLS FIRST LIMIT 1`;
  // One table at a time, since every call waits meanwhile.
  if (stale) await db().$executeRawUnsafe(`VACUUM (ANALYZE) ${stale.name}`);
}
