import pg from "pg";
import { UNFINISHED_RESTORE } from "../db/migrate";

export const quote = pg.escapeIdentifier;

export interface Table {
  name: string;
  columns: { name: string; type: string }[];
}

/** Values travel as text, so no setting of either server may change how they read. Nor may one cut the work short. */
export const TRANSFER_SETTINGS = `
  SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, YMD'; SET LOCAL IntervalStyle = 'postgres';
  SET LOCAL bytea_output = 'hex'; SET LOCAL extra_float_digits = 3; SET LOCAL row_security = off;
  SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`;

/** Hosted databases come with extensions, whose objects are neither ours nor data. */
const notOfAnExtension = (oid: string): string =>
  `NOT EXISTS (SELECT FROM pg_depend WHERE objid = ${oid} AND deptype = 'e')`;

export async function readTables(client: pg.Client): Promise<Table[]> {
  const { rows } = await client.query<Table>(
    `SELECT c.relname AS name,
       json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) ORDER BY attnum) AS columns
     FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
     WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND relname <> ALL($1) AND ${notOfAnExtension("c.oid")}
     GROUP BY c.relname ORDER BY c.relname`,
    [["_prisma_migrations", UNFINISHED_RESTORE]],
  );
  return rows;
}

/** The last value of each sequence that has given one. */
export async function readSequences(client: pg.Client): Promise<Record<string, string>> {
  const { rows } = await client.query<{ name: string; value: string | null }>(
    `SELECT relname AS name, pg_sequence_last_value(oid)::text AS value FROM pg_class c
     WHERE relnamespace = 'public'::regnamespace AND relkind = 'S' AND ${notOfAnExtension("c.oid")} ORDER BY 1`,
  );
  return Object.fromEntries(rows.flatMap(({ name, value }) => (value === null ? [] : [[name, value]])));
}

/** All that the schema holds, tables first, each as `DROP` would name it. */
export async function readObjects(client: pg.Client): Promise<{ kind: string; name: string }[]> {
  const { rows } = await client.query<{ kind: string; name: string }>(`
    SELECT kind, name FROM (
      SELECT oid, relnamespace AS schema, oid::regclass::text AS name, CASE relkind WHEN 'S' THEN 'SEQUENCE'
        WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' WHEN 'f' THEN 'FOREIGN TABLE' ELSE 'TABLE' END AS kind
      FROM pg_class WHERE relkind IN ('r', 'p', 'S', 'v', 'm', 'f')
      UNION ALL SELECT oid, typnamespace, oid::regtype::text, 'TYPE' FROM pg_type WHERE typtype IN ('e', 'd')
      UNION ALL SELECT oid, pronamespace, oid::regprocedure::text, 'ROUTINE' FROM pg_proc
    ) o WHERE schema = 'public'::regnamespace AND ${notOfAnExtension("o.oid")} ORDER BY kind <> 'TABLE', name`);
  return rows;
}

/**
 * Statements that take away what would fire on rows as they are loaded, tie them to an order or slow them, and
 * statements that put it back. The tables' owner may run both, where `session_replication_role` takes a superuser.
 */
export async function readHindrances(client: pg.Client): Promise<{ lift: string[]; putBack: string[] }> {
  const { rows } = await client.query<{ lift: string; back: string }>(`
    SELECT lift, back FROM (
      SELECT 1 AS step, tgrelid AS owner, format('ALTER TABLE %s DISABLE TRIGGER %I', tgrelid::regclass, tgname) AS lift,
        format('ALTER TABLE %s ENABLE %s TRIGGER %I', tgrelid::regclass,
          CASE tgenabled WHEN 'A' THEN 'ALWAYS' WHEN 'R' THEN 'REPLICA' END, tgname) AS back
      FROM pg_trigger WHERE NOT tgisinternal AND tgenabled <> 'D'
      UNION ALL SELECT 2, conrelid, format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
        format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
      FROM pg_constraint WHERE contype = 'f'
      UNION ALL SELECT 3, indrelid, format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
      FROM pg_index WHERE NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND contype <> 'f')
    ) h JOIN pg_class c ON c.oid = owner
    WHERE relnamespace = 'public'::regnamespace AND ${notOfAnExtension("c.oid")} ORDER BY step`);
  return { lift: rows.map(({ lift }) => lift), putBack: rows.map(({ back }) => back).reverse() };
}
