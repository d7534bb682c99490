// Finds where code names one of its language's risky functions, and what it spells out after the name.
import { UNKNOWN } from "../../../shell/data";
import type { Vocabulary } from "./vocabulary";

const KINDS = ["runs", "removesTree", "removes", "writes", "reads"] as const;

export interface Use {
  /** `hidden` is a call inside a string. */
  kind: (typeof KINDS)[number] | "query" | "hidden";
  name: string;
  from: number;
  to: number;
  /** The strings in each, with UNKNOWN for anything else. */
  args: string[];
}

const STRING = `"(?:\\\\[^]|[^"\\\\]){0,4000}"|'(?:\\\\[^]|[^'\\\\]){0,4000}'`;
const TICKS =
  "`[^`]{0,4000}`|(?:\\bqx|%x)(?:\\([^)]{0,4000}\\)|\\{[^}]{0,4000}\\}|\\[[^\\]]{0,4000}\\]|/[^/]{0,4000}/)";
/** Not a variable, a method, a symbol or a key. */
const [BEFORE_NAME, AFTER_NAME] = [
  "(?<![\\w$@%.>]|[^:]:|(?:[$@]\\w{1,40}|[>}])\\{(?=\\w+\\}))",
  "(?![\\w?]|\\.\\w|\\s{0,4}(?:=|:(?!:)))",
];
const TOKEN = new RegExp(`${STRING}|[$@]?[\\w.]+|\\S|\\n`, "g");
const HOME = /Dir\.home|\$?ENV[[{]["']?HOME["']?[\]}]|[gG]etenv\(["']HOME["']\)/g;
const patterns = new Map<Vocabulary, RegExp>();

/** It matches strings and comments too, so that nothing inside one is taken for a call. */
function patternOf(vocabulary: Vocabulary): RegExp {
  if (!patterns.has(vocabulary)) {
    const calls = KINDS.map((kind) => `(?<${kind}>${vocabulary[kind] ?? "(?!)"})`).join("|");
    const parts = [
      `(?<ticks>${vocabulary.ticks ? TICKS : "(?!)"})`,
      `(?<string>${STRING})`,
      vocabulary.skips ?? "(?!)",
      `${BEFORE_NAME}(?:${calls})${AFTER_NAME}`,
    ];
    patterns.set(vocabulary, new RegExp(parts.join("|"), "gm"));
  }
  return patterns.get(vocabulary)!;
}

function interpolated(literal: string, variables: Map<string, string>): string {
  const inner = literal.slice(1, -1).replace(/\\(["'\\])/g, "$1");
  if (literal.startsWith("'")) return inner;
  return inner.replace(
    /#\{[^}]{0,200}\}|\$\{?\w+\}?/g,
    (hole) => variables.get(hole.replace(/[#${}]/g, "")) ?? UNKNOWN,
  );
}

function argumentsIn(rest: string, variables: Map<string, string>): string[] {
  const args = [""];
  let [depth, joins] = [0, false];
  const add = (text: string): void => void (args[args.length - 1] += text);
  for (const { 0: token } of rest.replace(/^\s*\(?/, "").matchAll(TOKEN)) {
    depth += /^[([]$/.test(token) ? 1 : /^[)\]]$/.test(token) ? -1 : 0;
    if (depth < 0 || (depth === 0 && /^(?:[;\n}]|or|if|unless)$/.test(token))) break;
    if (token === "," && depth > 0 && joins) add("/");
    else if (token === ",") args.push("");
    else if (/^["']./s.test(token)) add(interpolated(token, variables));
    else if (/join|path$/.test(token)) joins = true;
    else if (/^[$@\w]/.test(token) && !/glob|^for|^c$/.test(token))
      add(variables.get(token.replace("$", "")) ?? UNKNOWN);
  }
  return args;
}

export function* usesIn(code: string, vocabulary: Vocabulary, home: string): Generator<Use> {
  /** Those that were last given a short string and nothing else. */
  const variables = new Map<string, string>();
  for (const { 0: name, groups = {}, index: from } of code.matchAll(patternOf(vocabulary))) {
    const to = from + name.length;
    const kind = KINDS.find((each) => groups[each] !== undefined);
    if (kind) {
      const rest = code.slice(to, to + 2000).replace(HOME, () => JSON.stringify(home));
      yield { kind, name, from, to, args: argumentsIn(rest, variables) };
    } else if (groups.ticks) {
      yield {
        kind: "runs",
        name,
        from,
        to,
        args: [interpolated(`"${name.replace(/^(?:qx|%x)?.|.$/gs, "")}"`, variables)],
      };
    } else if (groups.string) {
      const [before, value] = [code.slice(Math.max(from - 48, 0), from), interpolated(name, variables)];
      const assigned = /(?:^|\W)(\w+) ?(?:=|<-) ?$/.exec(before)?.[1];
      if (assigned && value.length < 300 && /^ ?(?:[;\n]|$)/.test(code.slice(to, to + 2)))
        variables.set(assigned, value);
      if (/(?:[.>]do|exec|[eE]xecute|query|statement) ?\(?$/.test(before))
        yield { kind: "query", name, from, to, args: [value] };
      if (/(?:#\{|@\{\[)[^}]{0,200}(?:`|\b(?:system|exec|unlink)\b)/.test(name))
        yield { kind: "hidden", name, from, to, args: [] };
    }
  }
}
