import { queryRisks, statementsOf } from "../../commands/sql";
import type { Leaf } from "../arguments";
import type { ToolHit } from "../judgement";
import { type Name, readName } from "./names";

const DATABASE =
  /^(?:query|sql|db|database|postgres(?:ql)?|pg|mysql|mariadb|sqlite|mssql|bigquery|snowflake|supabase|clickhouse|duckdb|neo|cypher|graphql|mongo(?:db)?|redis)$/;

/** Narrower than "anything but a SELECT", because many a `query` tool takes a question in plain words. */
const WRITES =
  /^(?:INSERT|UPSERT|REPLACE|MERGE|CREATE|ALTER|CALL|EXEC(?:UTE)?|COPY|VACUUM|ATTACH|LOAD|RENAME|DEL|FLUSHDB)\b|^DO [$_]|(?:^|\} ?)MUTATION\b|\( ?(?:INSERT|MERGE) INTO\b|\b(?:SETVAL|WRITEFILE|LO_(?:EXPORT|UNLINK)|DBLINK\w*|PG_CANCEL_BACKEND) ?\(/;

function writes(statement: string): boolean {
  if (/^(?:SELECT|WITH)\b/.test(statement) && /\bINTO\b/.test(statement)) return true;
  return (
    WRITES.test(statement) ||
    (statement.startsWith("MATCH") && /\b(?:SET|DELETE|CREATE|MERGE|REMOVE)\b/.test(statement))
  );
}

function statementHit({ argument, value }: Leaf): ToolHit[] {
  // After these, some databases read a quote as plain text, so the query is also read with no quotes at all.
  const readings = /\$\w{0,64}\$|#|\[[^\]]{0,64}['"]/.test(value)
    ? [value, value.replace(/^\s*#.*/, "").replace(/['"`]/g, " ")]
    : [value];
  const risks = readings.flatMap((query) => [...queryRisks(query)]);
  if (risks.includes("destroys")) {
    const reason = "Its query deletes data or drops part of a database.";
    return [
      {
        rule: "destructive_query",
        reason,
        score: 8,
        argument,
        irreversible: "Deleted data cannot be brought back from here.",
      },
    ];
  }
  if (risks.length === 0 && !readings.flatMap(statementsOf).some(writes)) return [];
  return [{ rule: "writing_query", reason: "Its query changes data.", score: 6, argument }];
}

/** Changes that a call's arguments ask for, whatever its tool is called. */
export function hiddenChanges(name: Name, leaves: Leaf[]): ToolHit[] {
  const isDatabase = name.words.some((word) => DATABASE.test(word));
  return leaves.flatMap((leaf): ToolHit[] => {
    const { argument, value } = leaf;
    const key = leaf.name.toLowerCase();
    const isStatement =
      /sql|statement|cypher/.test(key) ||
      (isDatabase && /^(?:q|query|queries|command|text|script|input)$/.test(key));
    if (isStatement) return statementHit(leaf);
    if (!name.isRead || argument !== leaf.name) return [];
    const asksForChange = /^(?:http_?)?method$/.test(key)
      ? /^\s*(?:post|put|patch|delete)\b/i.test(value)
      : /^(?:action|operation|op)$/.test(key) && value.length < 100 && readName(value).verbs.length > 0;
    if (!asksForChange) return [];
    return [
      {
        rule: "change_by_argument",
        reason: `Its name reads, but its ${key} asks for a change.`,
        score: 5,
        argument,
      },
    ];
  });
}
