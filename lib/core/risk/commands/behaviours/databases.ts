import { type Data, derive, isKnown, ORIGIN, unknownData } from "../../../shell/data";
import type { Call } from "../call";
import { onlyReads } from "../sql";
import { type Behaviour, unfamiliar } from "./unfamiliar";

function collect(call: Call, firstQueryOperand: number | undefined, ...options: string[]): void {
  unfamiliar(call);
  const { machine } = call.inspector;
  const files = call.options.values("-f", "--file");
  const queries: Data[] = [
    ...call.options.values(...options),
    ...(firstQueryOperand === undefined ? [] : call.operands.slice(firstQueryOperand)),
    ...files.flatMap((file) => (file.value === "-" ? [] : (machine.recall(file) ?? unknownData()))),
  ];
  // A client that is given its query leaves alone a stream that it merely inherits, as in a `read` loop.
  if (call.stdin && (queries.length === 0 || isKnown(call.stdin.value))) queries.push(call.stdin);
  for (const query of queries) {
    call.queries.push(query);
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
    queries.every(({ value }) => onlyReads(value));
}

export const DATABASES: Record<string, Behaviour> = {
  "psql pgcli usql": (call) => collect(call, undefined, "-c", "--command"),
  "mysql mariadb mycli cqlsh cockroach trino influx": (call) => collect(call, undefined, "-e", "--execute"),
  "sqlite3 duckdb": (call) => {
    collect(call, 1, "-cmd", "-c", "-s");
    const file = call.operands.slice(0, 1).filter(({ value }) => value !== ":memory:");
    call.touch(file, call.reads || call.queries.length === 0 ? "read" : "append");
    // A database in memory or in a temporary folder is scratch work.
    if (/^(?::memory:$|\/tmp\/(?!.*\.\.))/.test(call.words[0] ?? "") && !call.mentions(/attach|\.open/i))
      call.queries.length = 0;
  },
  "clickhouse-client clickhouse sqlcmd snowsql sqlplus": (call) =>
    collect(call, undefined, "-q", "-Q", "--query"),
  wrangler: (call) => (call.has("--remote") ? collect(call, undefined, "--command") : unfamiliar(call)),
  "mongo mongosh": (call) => collect(call, undefined, "--eval"),
  "bq cypher-shell turso": (call) => collect(call, 0),
  "pg_dump pg_dumpall mysqldump mongodump mongoexport": (call) => {
    unfamiliar(call);
    call.origin |= ORIGIN.localData;
  },
};
