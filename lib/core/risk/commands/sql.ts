/** What comes before a string that the server runs as a statement. */
export const RUNS_STRING =
  /\b(?:EXEC(?:UTE)?(?: IMMEDIATE)?|sp_executesql|PREPARE \w+ FROM)[\s(]{0,16}(?:(?:format|concat)\(\s{0,16})?[NE]?$/i;

/** The statements of a query in upper case, with comments dropped and strings emptied. */
export function statementsOf(sql: string): string[] {
  const kept: string[] = [];
  const special = /['"`]|--|\/\*(?!!)/g;
  const runsResults = sql.includes("\\gexec");
  let position = 0;
  for (let found = special.exec(sql); found; found = special.exec(sql)) {
    const opener = found[0];
    const closer = opener === "--" ? "\n" : opener === "/*" ? "*/" : opener;
    const close = sql.indexOf(closer, special.lastIndex);
    // Dialects disagree about `\'` and about what is left open, so from there on nothing is hidden.
    if ((close < 0 && opener !== "--") || sql[close - 1] === "\\") break;
    const before = sql.slice(position, found.index);
    const isRun = opener === "'" && (runsResults || RUNS_STRING.test(before.slice(-80)));
    kept.push(
      before,
      isRun ? ` ${sql.slice(special.lastIndex, close)} _ ` : opener.length === 1 ? " _ " : " ",
    );
    position = special.lastIndex = close < 0 ? sql.length : close + closer.length;
  }
  kept.push(sql.slice(position));
  return kept
    .join("")
    .toUpperCase()
    .split(";")
    .map((statement) => statement.replace(/\s+/g, " ").trim())
    .filter((statement) => statement && !/^EXPLAIN (?!.{0,40}ANALY[SZ]E)/.test(statement));
}

const DESTROYS =
  /\b(?:DROP (?!NOT NULL|DEFAULT)\w|TRUNCATE (?!\()|FLUSHALL|DETACH DELETE|RESET MASTER|PURGE BINARY)|^\.RESTORE/;
const DOCUMENT_DESTROYS =
  /\.(?:drop\w{0,12}|deleteMany|remove|updateMany|shutdownServer|delete_many|drop_\w{1,12}|flushall|flushdb)\s{0,4}\(/;
const CHANGES_ROWS = /\bDELETE (?:\w+ )?FROM\b|^DELETE \w|\bUPDATE (?:\S{1,200} ){1,4}SET\b/;
const NARROWED = /\bWHERE (?!(?:1 ?= ?1|TRUE|1)$)/;
const ADMINISTERS =
  /^(?:GRANT|REVOKE|SHUTDOWN|KILL|SET GLOBAL|ALTER SYSTEM|(?:CREATE|ALTER) (?:USER|ROLE|LOGIN))\b|\bPG_TERMINATE_BACKEND|\b(?:TO|FROM) PROGRAM\b/;

export type QueryRisk = "destroys" | "changes_rows" | "administers";

export function queryRisks(query: string): Set<QueryRisk> {
  const risks = new Set<QueryRisk>();
  if (DOCUMENT_DESTROYS.test(query)) risks.add("destroys");
  if (/\.(?:deleteOne|updateOne|replaceOne|findOneAnd\w{1,8})\(/.test(query)) risks.add("changes_rows");
  for (const statement of statementsOf(query)) {
    if (DESTROYS.test(statement)) risks.add("destroys");
    if (CHANGES_ROWS.test(statement) && !/^(?:CREATE|GRANT|INSERT)\b/.test(statement)) {
      risks.add(NARROWED.test(statement) ? "changes_rows" : "destroys");
    }
    if (/^(?:WITH|MERGE)\b.*\bTHEN (?:DELETE|UPDATE)\b/.test(statement)) risks.add("changes_rows");
    if (ADMINISTERS.test(statement)) risks.add("administers");
  }
  return risks;
}

const READS =
  /^(?:SELECT|SHOW|DESC|DESCRIBE|WITH|TABLE|VALUES)\b|^\\[DLX]|^\.(?:SCHEMA|DUMP|TABLES|INDEXES|DATABASES|HEADERS|MODE)\b/;
const WRITES =
  /\b(?:INSERT|UPDATE|DELETE|MERGE|INTO|SETVAL|NEXTVAL|WRITEFILE|LO_\w+|PG_(?:TERMINATE|CANCEL|RELOAD|DROP)\w*)\b|\\[!OG]/;

export function onlyReads(query: string): boolean {
  return statementsOf(query).every((statement) => READS.test(statement) && !WRITES.test(statement));
}
