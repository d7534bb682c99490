// Picks out of an SQL file the statements that lose data or change who may use it.
import { type QueryRisk, queryRisks, RUNS_STRING } from "../../commands/sql";

export interface Statement {
  offset: number;
  /** On one line, without its comments, and with its strings emptied. */
  text: string;
}

const COMMON = String.raw`--.*|/\*(?!!)[^]*?(?:\*/|$(?![^]))|;|^[ \t]{0,64}(?:\\[\w.!]|\.[a-z]|:r |GO$|DELIMITER\b).*`;
const STANDARD = new RegExp(
  String.raw`${COMMON}|\bE'(?:[^'\\]|\\[^])*'?|'[^']*'|(\$\w{0,64}\$)[^]*?(?:\1|$(?![^]))`,
  "gim",
);
const MYSQL = new RegExp(
  String.raw`${COMMON}|#.*|'(?:[^'\\]|\\[^])*'?|"(?:[^"\\]|\\[^])*"?|(?:\$\$|//)[ \t]*$`,
  "gim",
);
const MONGO = /\/\/.*|\/\*[^]*?(?:\*\/|$)|;|\n(?!\s{0,64}\.)|'(?:[^'\\\n]|\\.)*'?|"(?:[^"\\\n]|\\.)*"?/g;

function split(sql: string, program: string): Statement[] {
  const special = new RegExp(
    /^mongo/.test(program) ? MONGO : /^(?:mysql|mariadb|mycli)$/.test(program) ? MYSQL : STANDARD,
  );
  const statements: Statement[] = [];
  let [text, offset, position] = ["", -1, 0];
  const add = (piece: string): void => {
    if (offset < 0 && piece.trim()) offset = position + piece.search(/\S/);
    text += piece;
  };
  const close = (): void => {
    if (offset >= 0) statements.push({ offset, text: text.replace(/\s+/g, " ").trim() });
    [text, offset] = ["", -1];
  };
  for (let found = special.exec(sql); found; found = special.exec(sql)) {
    const [token] = found;
    add(sql.slice(position, found.index));
    if (/^(?:--|#|\/\*)/.test(token) || (token.startsWith("//") && program.startsWith("mongo"))) text += " ";
    // The body of a `DO` runs now, and a function's only when it is called.
    else if (found[1])
      text += /^\s*DO\b/i.test(text) || !token.endsWith(found[1]) ? token.replaceAll(";", " ") : " '…' ";
    else if (/^E?['"]/i.test(token)) {
      // psql's `\gexec` runs what the query before it gives.
      const runsResult = /^[^;]{0,500}\\gexec/.test(sql.slice(special.lastIndex, special.lastIndex + 510));
      text += runsResult || RUNS_STRING.test(text.slice(-80)) ? ` ${token.slice(1, -1)} … ` : "'…'";
    } else {
      const isData = /^\s*COPY\b[^]*\bFROM\s+stdin\b/i.test(text);
      close();
      if (isData) special.lastIndex = sql.indexOf("\n\\.", special.lastIndex) + 1 || sql.length;
    }
    position = special.lastIndex;
  }
  add(sql.slice(position));
  close();
  return statements;
}

const NAME = String.raw`([\w."\x60]+)`;
const KIND = "(TABLE|VIEW|INDEX|TRIGGER|FUNCTION|PROCEDURE|POLICY|TYPE)";
const CREATES = new RegExp(
  String.raw`^CREATE (?:OR REPLACE )?(TEMP(?:ORARY)? )?(?:UNIQUE |MATERIALIZED )?${KIND} (IF NOT EXISTS )?${NAME}`,
  "i",
);
const DROPS = new RegExp(
  String.raw`^DROP (?:TEMPORARY |MATERIALIZED )?${KIND} (?:IF EXISTS )?${NAME}[^,]*$`,
  "i",
);
const CHANGES = new RegExp(
  String.raw`^(?:DELETE FROM|UPDATE|TRUNCATE(?: TABLE)?|ALTER TABLE) ${NAME}(?: [^,].*)?$`,
  "i",
);

/** Left out: what the file has only just made, what it drops to define again, and what it rolls back. */
export function riskyStatements(sql: string, program: string): (Statement & { risks: Set<QueryRisk> })[] {
  const statements = split(sql, program);
  const created = statements.map(({ text }) => CREATES.exec(text));
  const defined = new Set(
    created.flatMap((found) =>
      found && (found[1] || !/table/i.test(found[2]!)) ? found[4]!.toLowerCase() : [],
    ),
  );
  const own = new Set<string>();
  const risky: ReturnType<typeof riskyStatements> = [];
  let begun: number | undefined;
  let isInBody = false;
  for (const [index, statement] of statements.entries()) {
    const { text } = statement;
    const [, , , ifAbsent, made] = created[index] ?? [];
    if (made && !ifAbsent) own.add(made.toLowerCase());
    if (isInBody) isInBody = !/^END(?! (?:IF|LOOP|WHILE|CASE|REPEAT)\b)/i.test(text);
    else if (/^CREATE\b.{0,100}?\b(?:TRIGGER|PROCEDURE|FUNCTION|EVENT)\b/i.test(text))
      isInBody =
        /\bBEGIN\b/i.test(text) &&
        !/\bEND$/i.test(text) &&
        statements.slice(index + 1, index + 200).some((each) => /^END\b/i.test(each.text));
    else if (/^(?:BEGIN|START TRANSACTION)\b/i.test(text)) begun ??= risky.length;
    else if (/^(?:COMMIT|END|ROLLBACK)(?: TRANSACTION| WORK)?$/i.test(text)) {
      // MySQL commits as soon as a table is dropped or altered.
      if (/^ROLLBACK/i.test(text) && begun !== undefined && /^(?:psql|sqlite3|duckdb)$/.test(program))
        risky.length = begun;
      begun = undefined;
    } else {
      const dropped = DROPS.exec(text)?.[2]!.toLowerCase();
      const name = dropped ?? CHANGES.exec(text)?.[1]!.toLowerCase() ?? "";
      const risks = own.has(name) || defined.has(dropped ?? "") ? undefined : queryRisks(text);
      if (risks?.size) risky.push({ ...statement, risks });
    }
  }
  return risky;
}
