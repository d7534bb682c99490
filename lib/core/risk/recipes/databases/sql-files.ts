// The files of SQL that a client is given, or is told to read.
import { posix } from "node:path";
import { cite, type Data, derive, joinPath, ORIGIN, tail, unknownData } from "../../../shell/data";
import type { Call } from "../../commands/call";
import { RULES } from "../../commands/rules";
import { riskyStatements } from "./statements";

const RULE_FOR = {
  destroys: "destructive_sql",
  changes_rows: "change_rows",
  administers: "administer_database",
} as const;
const FILE_OPTIONS: [programs: RegExp, option: RegExp][] = [
  [/^(?:mysql|mariadb|mycli)$/, /^$/],
  [/^sqlcmd$/, /^-i$/],
  [/^(?:sqlite3|duckdb)$/, /^--?(?:init|f)$/],
  [/^psql$/, /^(?:-[1qXAtabeE]*f|--file)$/],
  [/./, /^(?:-f|--file|--filename|--queries-file)$/],
];
const INCLUDE =
  /(?:^|;)[ \t]{0,8}(\\ir?|\\include(?:_relative)?|\\\.|source|\.read|:r|@@?(?=[\w./]+\.sql)|load(?=\())[ \t(]*['"]?([^\s'";)]*[./\w])/gim;
const MOST_INCLUDES = 100;
const LONGEST_QUOTED = 80;

/** The files that its options and operands name. */
export function queryFiles(call: Call): Data[] {
  const { args, program, step, inspector } = call;
  const [, option] = FILE_OPTIONS.find(([programs]) => programs.test(program))!;
  const files = args.flatMap((arg, index) => {
    const [name = ""] = arg.value.split("=", 1);
    if (name && option.test(name))
      return name === arg.value ? (args[index + 1] ?? []) : tail(arg, name.length + 1);
    if (program === "psql" && /^-f./.test(arg.value)) return tail(arg, 2);
    if (program === "sqlplus" && arg.value.startsWith("@")) return tail(arg, 1);
    return program.startsWith("mongo") &&
      arg.value.endsWith(".js") &&
      !option.test(args[index - 1]?.value ?? "")
      ? arg
      : [];
  });
  return files.flatMap((file) =>
    file.value === "-" ? [] : (inspector.machine.disk.contents(file, step) ?? unknownData()),
  );
}

function judgeFile(call: Call, { value, source, range }: Data): void {
  const { ledger, machine } = call.inspector;
  machine.spend(value.length / 32);
  for (const { offset, text, risks } of riskyStatements(value, call.program)) {
    const quoted =
      text.length > LONGEST_QUOTED ? `${text.slice(0, text.lastIndexOf(" ", LONGEST_QUOTED) + 1)}…` : text;
    for (const risk of risks) {
      const rule = RULES[RULE_FOR[risk]];
      ledger.raise(rule, cite(range!, source!, offset), () => ({
        headline: `${rule.title}: ${quoted}`,
        lead: `It runs ${quoted}.`,
      }));
    }
  }
}

/**
 * Reads the files among the queries, and those that they include, and judges them statement by statement.
 * Returns every text that the client would get. Those of a file on disk have their `source`.
 */
export function readQueries(call: Call, given: Data[], isScratch = (): boolean => false): Data[] {
  const { step, inspector } = call;
  const { machine } = inspector;
  const [pending, texts, seen] = [[...given], [] as Data[], new Set<string>()];
  for (const query of pending) {
    const parts = query.unread ? machine.disk.openStream(query, step) : undefined;
    for (const part of parts ?? [query]) {
      texts.push(part);
      if (part.origin & ORIGIN.edited || (part.source && part.origin & ORIGIN.download))
        texts.push(unknownData(part.origin));
      if (part.source && (/\battach\b|^\.open/im.test(part.value) || !isScratch()))
        machine.withinFile(step.range, () => judgeFile(call, part));
      for (const [, command, name] of part.value.matchAll(INCLUDE)) {
        // A column may be called `source`.
        if (
          /^source$/i.test(command!) &&
          !(/^(?:mysql|mariadb|mycli|cqlsh)$/.test(call.program) && name!.includes("."))
        )
          continue;
        const isRelative = /^(?:\\ir|\\include_relative|@@)$/.test(command!) && part.source;
        const path = joinPath(isRelative ? posix.dirname(part.source!.path) : step.cwd, name!);
        if (seen.has(path)) continue;
        const contents =
          seen.add(path).size > MOST_INCLUDES
            ? undefined
            : machine.disk.contents(derive(step.name, path), step);
        pending.push(contents ?? unknownData());
      }
    }
  }
  return texts;
}

/** `prisma db execute`. */
export function prismaExecute(call: Call): void {
  if (call.words[0] === "db" && call.words[1] === "execute")
    readQueries(call, [...queryFiles(call), ...(call.stdin ? [call.stdin] : [])]);
}

export function redisCommands(call: Call): boolean {
  const { step, inspector, stdin, args } = call;
  const script = args[args.findIndex(({ value }) => value === "--eval") + 1 || args.length];
  const given = script ? inspector.machine.disk.contents(script, step) : stdin?.unread && stdin;
  for (const { value, source, range } of (given && inspector.machine.disk.open(given, step)) ?? []) {
    const at = value.search(/(?:^[ \t]{0,8}|call\(\s{0,8}['"])(?:flushall|flushdb|del|unlink)\b/im);
    const rule = RULES.flush_data_store;
    if (source && at >= 0)
      inspector.ledger.raise(rule, cite(range!, source, at), () => ({ headline: rule.title }));
  }
  return false;
}
