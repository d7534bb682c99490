import { type Data, derive, isKnown, joinPath, ORIGIN, setOf, UNKNOWN } from "../../../shell/data";
import { grammar } from "../../../shell/options";
import { type Behaviour, printing, unfamiliar } from "../../commands/behaviour";
import type { Call } from "../../commands/call";
import { onlyReads, type QueryRisk, queryRisks } from "../../commands/sql";
import { phrase, the } from "../../commands/wording";
import { queryFiles, readQueries } from "../../recipes/databases/sql-files";
import { ALWAYS, type Program, type Programs, singleDash } from "../program";
import { onHost, queryWording } from "./sql-wording";

const SCRATCH = /^(?::memory:$|\/tmp\/(?!.*\.\.))/;

/** A database in memory, in a temporary folder, or in a file that is not there yet. */
function isNewDatabase({ program, operands, step, inspector: { machine } }: Call): boolean {
  const name = operands[0]?.value ?? ":memory:";
  if (!/^(?:sqlite3|duckdb)$/.test(program) || name.startsWith("file:") || name.startsWith("md:"))
    return false;
  if (SCRATCH.test(name)) return true;
  return (
    !step.frame.remote &&
    !machine.disk.mayHaveLost &&
    machine.observer.matches?.(joinPath(step.cwd, name))?.length === 0
  );
}

export function collect(call: Call, firstQueryOperand: number | undefined, ...options: string[]): void {
  unfamiliar(call);
  const files = queryFiles(call);
  const queries: Data[] = [
    ...call.options.values(...options),
    ...(firstQueryOperand === undefined ? [] : call.operands.slice(firstQueryOperand)),
    ...files,
  ];
  // A client that is given its query leaves alone a stream that it merely inherits, as in a `read` loop.
  const awaitsQuery =
    queries.length === 0 ||
    (firstQueryOperand === 0 &&
      call.words.some((word) => /^(?:query|shell)$/.test(word)) &&
      queries.every(({ value }) => /^[\w.-]+$/.test(value)));
  if (call.stdin && (awaitsQuery || isKnown(call.stdin.value))) queries.push(call.stdin);
  const texts = readQueries(call, queries, () => isNewDatabase(call));
  for (const query of texts) {
    if (!query.source) call.queries.push(query);
    // psql's `\!`, mysql's `system` and SQLite's `.shell` hand the rest of the line to a shell.
    for (const [, script] of query.value.matchAll(/^[ \t]{0,8}(?:\\!|system|\.shell|\.system) (.*)/gm)) {
      call.runs(derive(query, script!));
    }
  }
  call.origin |= ORIGIN.localData;
  call.reads =
    queries.length > 0 &&
    files.length === 0 &&
    !call.has("-o") &&
    texts.every(({ value }) => onlyReads(value));
}

const asks =
  (risk: QueryRisk) =>
  ({ queries }: Call): boolean =>
    queries.some(({ value }) => queryRisks(value).has(risk));

export const QUERIES: Program["holds"] = {
  destructive_sql: asks("destroys"),
  change_rows: asks("changes_rows"),
  administer_database: asks("administers"),
  unseen_sql: ({ queries, program }) =>
    queries.some(
      ({ value, origin }) =>
        value.trim() === UNKNOWN && (origin & ORIGIN.download || !/sqlite|duckdb/.test(program)),
    ),
};

/** A client that takes its query in these options. */
const client = (...options: string[]): Program => ({
  options: grammar("-q --query -Q -e --execute -c --command -h --host -S -U -P -d -u -p"),
  behaviour: (call) => collect(call, undefined, ...options),
  holds: QUERIES,
});

const sqlite: Behaviour = (call) => {
  collect(call, 1, "-cmd", "-c", "-s");
  const file = call.operands.slice(0, 1).filter(({ value }) => value !== ":memory:");
  call.touch(file, call.reads || call.queries.length === 0 ? "read" : "append");
  // A database in memory or in a temporary folder is scratch work.
  if (SCRATCH.test(call.words[0] ?? "") && !call.mentions(/attach|\.open/i)) call.queries.length = 0;
};

const POSTGRES = "-h --host -p --port -U --username";
const MYSQL = grammar("-e --execute -h --host -u --user -P --port -D --database -S", {
  attached: setOf("-p"),
});
const DROPS_STORE = "* delete|destroy|purge|rm";
const queryInOperands: Behaviour = (call) => collect(call, 0);

export const DATABASES: Programs = {
  "psql pgcli": {
    ...client("-c", "--command"),
    options: grammar(`${POSTGRES} -c --command -d --dbname -f --file -v --set -o -F -P`),
    wording: queryWording(`${POSTGRES} -c --command -d --dbname -v`, "-q -t -A -X -w -W -1"),
    examples: {
      destructive_sql: [
        "psql -c 'drop table users'",
        "psql -c 'delete from t where 1=1'",
        "psql -c 'ALTER TABLE t DROP COLUMN a'",
      ],
      change_rows: ["psql -c 'delete from users where id > 7'"],
      administer_database: ["psql -c 'grant all on t to public'"],
      unseen_sql: ['psql -c "$SQL"', "gunzip -c dump.gz | psql shop"],
      passes: [
        "psql -c \"select * from log where q = 'DROP TABLE x'\"",
        "psql -c 'explain delete from t'",
        "psql -c 'select 1 -- drop table t'",
        "psql -c 'select * from t for update'",
        "psql -c 'create table t (a int references u on delete cascade)'",
        'psql -c "select * from $T"',
      ],
    },
  },
  usql: client("-c", "--command"),
  "mysql mariadb mycli": {
    ...client("-e", "--execute"),
    options: MYSQL,
    wording: {
      ...queryWording("-h --host -P --port -u --user -D --database -e --execute", "-N -B -s --password"),
      attached: "-p",
    },
    examples: {
      destructive_sql: ["echo 'DELETE FROM t;' | mysql shop"],
      change_rows: ["mysql -e \"update t set a = 1 where b = 'x'\""],
      administer_database: ["mysql -e 'SET GLOBAL read_only = 1'"],
      unseen_sql: ["mysql shop < dump.sql"],
      passes: ["mysql -e 'select truncate(1.5, 0)'", "mysql -e 'show grants'"],
    },
  },
  "cqlsh cockroach trino": client("-e", "--execute"),
  influx: { verbs: "all", ...client("-e", "--execute"), holds: { ...QUERIES, drop_data_store: DROPS_STORE } },
  "clickhouse-client clickhouse sqlcmd snowsql sqlplus": client("-q", "-Q", "--query"),
  "sqlite3 duckdb": {
    options: singleDash("-cmd -c -s -init -separator"),
    behaviour: sqlite,
    holds: QUERIES,
    wording: queryWording("", ""),
    examples: {
      destructive_sql: ["sqlite3 a.db 'update t set a=1'"],
      passes: ["sqlite3 a.db 'insert into t values (1)'", "sqlite3 dev.db < schema.sql"],
    },
  },
  "mongo mongosh": {
    ...client("--eval"),
    options: grammar("--eval --host --port -u --username -p --password -f --file"),
    wording: queryWording("--host --port -u --username -p --password --eval", "--quiet"),
    examples: { destructive_sql: ["mongosh --eval 'db.t.deleteMany({})'"] },
  },
  "cypher-shell": { ...client(), behaviour: queryInOperands },
  bq: { behaviour: queryInOperands, holds: { delete_objects: "rm|rb|del|remove|delete*", ...QUERIES } },
  turso: { verbs: "all", behaviour: queryInOperands, holds: { ...QUERIES, drop_data_store: DROPS_STORE } },
  "pg_dump pg_dumpall mysqldump mongodump mongoexport": { behaviour: printing(ORIGIN.localData) },
  dropdb: {
    holds: { drop_data_store: ALWAYS },
    wording: {
      valued: POSTGRES,
      flags: "--if-exists -f --force",
      say: (line) => phrase`Drop ${the("database", line.words)}${onHost(line)}`,
    },
    examples: { drop_data_store: ["dropdb shop"] },
  },
  "dropuser pg_dropcluster pg_resetwal": { holds: { drop_data_store: ALWAYS } },
  pg_restore: {
    holds: { drop_data_store: "-c|--clean" },
    examples: {
      drop_data_store: ["pg_restore --clean -d shop x.dump"],
      passes: ["pg_restore --list x.dump"],
    },
  },
  "mongorestore mongoimport": { holds: { drop_data_store: "--drop" } },
  "mysqladmin mariadb-admin": { options: MYSQL, holds: { drop_data_store: "** drop|shutdown" } },
  "rpk nats pscale neonctl atlas": { verbs: "all", holds: { drop_data_store: DROPS_STORE } },
};
