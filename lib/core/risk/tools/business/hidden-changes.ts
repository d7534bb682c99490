import type { Leaf } from "../arguments";
import type { ToolHit } from "../judgement";
import { type Name, readName } from "./names";

const DATABASE =
  /^(?:query|sql|db|database|postgres(?:ql)?|pg|mysql|mariadb|sqlite|mssql|bigquery|snowflake|supabase|clickhouse|duckdb|neo|cypher|graphql|mongo(?:db)?|redis)$/;

/** Databases disagree on whether a backslash escapes a quote and on what starts a comment, so each reading is tried. */
const QUOTES_AND_COMMENTS = [
  /'[^']*(?:'|$)|"[^"]*(?:"|$)|--[^\n\r]*|\/\*(?!!)[^]*?(?:\*\/|$)/g,
  /'(?:[^'\\]|\\[^]){0,100000}'?|"(?:[^"\\]|\\[^]){0,100000}"?|`[^`]*`?|(?:-- |#)[^\n]*|\/\*(?!!)[^]*?(?:\*\/|$)/g,
  /\$\$[^]*?(?:\$\$|$)|'[^']*'?|"[^"]*"?|\[[^\]]*\]?|--[^\n\r]*/g,
];
const DESTROYS = /\b(?:drop\s+\w|truncate\s+[^\s(]|delete\s+[^\s,=)]|flush(?:all|db)\b)/i;
const WRITES =
  /\b(?:(?:insert|replace|merge|upsert)\s+(?:or\s+\w+\s+|ignore\s+)?into|into\s|(?:alter|create)\s+[\w(]|set\s+\S{1,200}\s*=|pg_(?:terminate|cancel)_backend|setval|lo_(?:export|unlink)|dblink\w*|xp_cmdshell)|(?:^|[;(])\s{0,100}(?:update|insert|grant|revoke|call|exec(?:ute)?|do|copy|vacuum|attach|load|rename|shutdown|kill|mutation|del)\b|\}\s{0,100}mutation\b/i;

function statementHit({ argument, value }: Leaf): ToolHit[] {
  const readings = QUOTES_AND_COMMENTS.map((pattern) =>
    value
      .replace(pattern, " q ")
      .replace(/^(?:\s*q )+|(?<=;)(?:\s*q )+/g, "")
      .trim(),
  );
  if (readings.some((text) => DESTROYS.test(text))) {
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
  if (!readings.some((text) => WRITES.test(text))) return [];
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
