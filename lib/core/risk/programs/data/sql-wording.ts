import { isKnown } from "../../../shell/data";
import { capitalised } from "../../../text/words";
import { onlyReads, queryRisks } from "../../commands/sql";
import { clause, type Line, phrase, the, type Wording } from "../../commands/wording";

const NAME = String.raw`[\w."\`]+`;
const NAMES = `${NAME}(?: ?, ?${NAME})*`;
const CASCADE = "( cascade)?";

const namesIn = (list = ""): string[] => list.replace(/["`]/g, "").split(/ ?, ?/);
const cascading = (cascade?: string): string => (cascade ? " and what depends on it" : "");

type Say = (...parts: (string | undefined)[]) => string;

const SHAPES: [pattern: string, say: Say][] = [
  [
    `drop (table|database|schema|view|index|user|role) (?:if exists )?(${NAMES})${CASCADE}`,
    (kind = "", names, cascade) => `drop ${the(kind.toLowerCase(), namesIn(names))}${cascading(cascade)}`,
  ],
  [
    `truncate (?:table )?(${NAMES})${CASCADE}`,
    (names, cascade) => `empty ${the("table", namesIn(names))}${cascading(cascade)}`,
  ],
  [
    `alter table (${NAME}) drop column (?:if exists )?(${NAME})`,
    (table, column) => `drop the column ${column} of ${table}`,
  ],
  [`delete from (${NAME})`, (table) => `delete every row of ${table}`],
  [`delete from (${NAME}) where (.+)`, (table, test) => `delete the rows of ${table} where ${test}`],
  [
    `update (${NAME}) set ([^()]+?) where (.+)`,
    (table, change, test) => `set ${change} in ${table} where ${test}`,
  ],
  [`update (${NAME}) set ([^()]+)`, (table, change) => `set ${change} in every row of ${table}`],
  [String.raw`db\.(\w+)\.drop\(\)`, (name) => `drop the collection ${name}`],
  [String.raw`db\.(\w+)\.deleteMany\(\{ ?\}\)`, (name) => `delete every document of ${name}`],
  [String.raw`db\.dropDatabase\(\)`, () => "drop the database"],
];
const STATEMENTS = SHAPES.map(([pattern, say]) => [new RegExp(`^${pattern}$`, "i"), say] as const);

/** Comments, and strings that hold what looks like syntax, could make a statement read as what it is not. */
const HARD_TO_READ = /--|\/\*|[#$\\]/;
const isPlain = (sql: string): boolean =>
  sql.length < 1000 &&
  isKnown(sql) &&
  !HARD_TO_READ.test(sql) &&
  !sql.match(/'[^']*'|"[^"]*"/g)?.some((text) => /;|where/i.test(text));

/** Every statement that changes something, or nothing if one of them has no wording. */
function changesIn({ call }: Line): string | undefined {
  const sql = call.queries.map(({ value }) => value).join(";");
  if (!isPlain(sql)) return undefined;
  const said: string[] = [];
  for (const written of sql.split(";")) {
    const statement = written.replace(/\s+/g, " ").trim();
    if (/^(?:begin|commit|)$/i.test(statement) || (onlyReads(statement) && queryRisks(statement).size === 0))
      continue;
    const [pattern, say] = STATEMENTS.find(([each]) => each.test(statement)) ?? [];
    if (!pattern || !say) return undefined;
    said.push(say(...pattern.exec(statement)!.slice(1)));
  }
  const all = said.join(", then ");
  return all ? capitalised(all) : undefined;
}

/** A connection string, less its user and options. */
function databaseOf(name: string | undefined): string | undefined {
  if (!name?.includes("://")) return name;
  const [, host, path] = /^[\w+]+:\/\/(?:[^/]*@)?([^/?@]+)\/(\w+)$/.exec(name) ?? [];
  return host ? `${path} on ${host}` : name;
}

export const onHost = (line: Line): string =>
  clause(
    "on",
    line.value("-h --host") ??
      (/^(?:psql|pg|drop)/.test(line.program) ? line.call.variable("PGHOST") : undefined),
  );

export const queryWording = (valued: string, flags: string): Wording => ({
  valued,
  flags,
  say: (line) =>
    phrase`${changesIn(line)}${clause("in", databaseOf(line.value("-d --dbname -D --database") ?? line.words[0]))}${onHost(line)}`,
});
