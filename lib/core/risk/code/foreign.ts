// Languages that are not parsed get a cheap test: does the code name a way to run a command or remove a file?
import { byName, cite, type Data, derive, ORIGIN, type Range, UNKNOWN } from "../../shell/data";
import type { Site } from "../../shell/step";
import type { Inspector } from "../commands/call";
import { SIGNALS } from "../commands/signals";
import type { Access } from "../paths/access";
import { CODE_SIGNALS } from "./signals";

/** The names of a language's functions, as patterns. */
interface Vocabulary {
  runs: string;
  removes: string;
  removesTree?: string;
  /** They take the path first, and a mode after it if they are `open`. */
  writes?: string;
  reads?: string;
  /** What is skipped besides strings. */
  skips?: string;
  /** Backticks run a command. */
  ticks?: boolean;
}

const HASH_COMMENT = "(?<![$\\w])#(?!\\{)[^\\n]*";
const SLASH_COMMENT = "//[^\\n]*";
const PATTERN =
  "(?<=(?:[=~(,;{!&|]|^|\\b(?:if|unless|and|or|split|grep|when|while))\\s{0,4})/(?:\\\\.|[^/\\n\\\\]){1,500}/";
/** With the `e` flag the replacement is code, and is not skipped. */
const SUBSTITUTION =
  "(?<![$@%\\w])(?:(?:s|tr|y)(?<mark>[/|#!,:@])(?:(?:\\\\.|(?!\\k<mark>)[^\\n\\\\]){0,500}\\k<mark>){2}(?![a-df-z]{0,4}e)|s\\{[^{}]{0,500}\\}\\{[^{}]{0,500}\\}(?![a-df-z]{0,4}e)|(?:s|m|qr)/(?:\\\\.|[^/\\n\\\\]){0,500}/)";

const VOCABULARIES = byName<Vocabulary>({
  perl: {
    runs: "system|exec|readpipe|open[23]",
    removes: "unlink|rmdir",
    removesTree: "rmtree|remove_tree",
    writes: "open|write_file",
    skips: `${SUBSTITUTION}|${PATTERN}|${HASH_COMMENT}`,
    ticks: true,
  },
  ruby: {
    runs: "(?:Kernel\\.|Process\\.|PTY\\.)?(?:system|exec|spawn)|IO\\.popen|Open3\\.\\w+",
    removes:
      "(?:File|Dir)\\.(?:delete|unlink|rmdir)|FileUtils\\.(?:rm|rm_f|remove|remove_file|rmdir)|(?:\\w{0,40}\\.)?unlink",
    removesTree: "(?:\\w{0,40}\\.)?(?:rm_rf|rm_r|rmtree|remove_dir|remove_entry\\w*)",
    writes: "(?:File|IO)\\.(?:write|open)",
    reads: "(?:File|IO)\\.(?:read|readlines)",
    skips: `${PATTERN}|${HASH_COMMENT}`,
    ticks: true,
  },
  php: {
    runs: "system|exec|shell_exec|passthru|popen|proc_open|pcntl_exec",
    removes: "unlink|rmdir",
    writes: "file_put_contents|fopen",
    reads: "file_get_contents|readfile",
    skips: `${HASH_COMMENT}|${SLASH_COMMENT}`,
    ticks: true,
  },
  "lua luajit": {
    runs: "os\\.execute|io\\.popen",
    removes: "os\\.remove|lfs\\.rmdir",
    writes: "io\\.open",
    skips: "--[^\\n]*",
  },
  "rscript r": {
    runs: "system2?|shell|pipe|processx::run",
    removes: "unlink|file\\.remove|(?:fs::)?file_delete",
    removesTree: "(?:fs::)?dir_delete",
    skips: HASH_COMMENT,
  },
  julia: { runs: "run|pipeline", removes: "rm", skips: HASH_COMMENT, ticks: true },
  "tclsh wish expect": { runs: "exec|spawn", removes: "file delete", skips: HASH_COMMENT },
  "elixir erl": {
    runs: "System\\.(?:cmd|shell)|:?os[:.]cmd",
    removes: "File\\.rm(?:dir)?!?|file:delete",
    removesTree: "File\\.rm_rf!?|file:del_dir_r",
  },
  "groovy scala": {
    runs: "ProcessBuilder|Process|[\\w.]{0,40}\\.exec(?:ute)?",
    removes: "[\\w.]{0,40}\\.(?:delete|deleteIfExists)",
    removesTree: "[\\w.]{0,40}\\.(?:deleteDir|deleteRecursively)",
    skips: SLASH_COMMENT,
  },
  "raku guile racket sbcl bb ghc octave": {
    runs: "system\\*?|shell|sh|run-program|callCommand|unix",
    removes: "unlink|delete-file|removeFile|delete",
    removesTree: "delete-tree|delete-directory/files|removeDirectoryRecursive|rmdir",
  },
});

const STRING = `"(?:\\\\[^]|[^"\\\\]){0,4000}"|'(?:\\\\[^]|[^'\\\\]){0,4000}'`;
const TICKS =
  "`[^`]{0,4000}`|(?:\\bqx|%x)(?:\\([^)]{0,4000}\\)|\\{[^}]{0,4000}\\}|\\[[^\\]]{0,4000}\\]|/[^/]{0,4000}/)";
const HOME = /Dir\.home|\$?ENV[[{]["']?HOME["']?[\]}]|[gG]etenv\(["']HOME["']\)/g;
const ACCESSES = { removesTree: "delete_tree", removes: "delete", writes: "write", reads: "read" } as const;
const MOST_CALLS = 200;
const patterns = new Map<Vocabulary, RegExp>();

export const isForeign = (program: string): boolean => VOCABULARIES.has(program);

/** Finds strings and comments too, so that nothing inside one is taken for a call. */
function patternOf(vocabulary: Vocabulary): RegExp {
  const calls = (["runs", "removesTree", "removes", "writes", "reads"] as const).map(
    (kind) => `(?<${kind}>${vocabulary[kind] ?? "(?!)"})`,
  );
  const parts = [
    `(?<ticks>${vocabulary.ticks ? TICKS : "(?!)"})`,
    `(?<string>${STRING})`,
    vocabulary.skips ?? "(?!)",
    `(?<![\\w$@%.>]|[^:]:|\\w\\{(?=\\w+\\}))(?:${calls.join("|")})(?![\\w?]|\\s{0,4}(?:=|:(?!:)))`,
  ];
  if (!patterns.has(vocabulary)) patterns.set(vocabulary, new RegExp(parts.join("|"), "g"));
  return patterns.get(vocabulary)!;
}

/** The arguments after a function's name: the strings in each, with UNKNOWN for anything else. */
function argumentsAt(code: string, start: number, home: string): string[] {
  const rest = code
    .slice(start, start + 2000)
    .replace(HOME, () => JSON.stringify(home))
    .replace(/^\s*\(?/, "");
  const args = [""];
  let [depth, joins] = [0, false];
  for (const { 0: token } of rest.matchAll(new RegExp(`${STRING}|[$@]?[\\w.]+|[^\\s]|\\n`, "g"))) {
    if (token === "(" || token === "[") depth++;
    else if (
      token === ")" || token === "]" ? --depth < 0 : depth === 0 && /^(?:[;\n}]|or|if|unless)$/.test(token)
    )
      break;
    else if (token === ",") {
      if (depth > 0 && joins) args[args.length - 1] += "/";
      else args.push("");
    } else if (/^["']./s.test(token)) args[args.length - 1] += interpolated(token);
    else if (/join|path$/.test(token)) joins = true;
    else if (/^[$@\w]/.test(token) && !/glob|^for|^c$/.test(token)) args[args.length - 1] += UNKNOWN;
  }
  return args;
}

function interpolated(literal: string): string {
  const inner = literal.slice(1, -1).replace(/\\(["'\\])/g, "$1");
  return literal.startsWith("'") ? inner : inner.replace(/#\{[^}]{0,200}\}|\$\{?\w+\}?/g, UNKNOWN);
}

function accessOf(
  kind: keyof typeof ACCESSES,
  name: string,
  args: string[],
  written: string,
): [Access, string | undefined] {
  if (kind === "removes" && /recursive ?= ?T|-force|, ?TRUE/i.test(written)) return ["delete_tree", args[0]];
  if (!name.endsWith("open")) return [ACCESSES[kind], args[0]];
  // Perl's `open` has its handle first, and its mode before the path.
  const [, mode = "", path] =
    name === "open" ? /^\s*([+<>]*)\s*([^]*)/.exec(args.slice(1).join(""))! : ["", args[1], args[0]];
  return [/a|>>/.test(mode) ? "append" : /[w>+]/.test(mode) ? "write" : "read", path];
}

/**
 * Commands and paths that the code spells out are judged as usual. Inline code is also held for whatever else it
 * could run or remove, while a script file, as part of ordinary work, is not.
 */
export function judgeForeignCode(
  code: Data,
  program: string,
  site: Site,
  { machine, ledger }: Inspector,
  isInline: boolean,
): void {
  const vocabulary = VOCABULARIES.get(program);
  const outer = code.range ?? site.range;
  if (!vocabulary || !machine.afford(code.value.length, outer)) return;
  const raise = (signal: typeof CODE_SIGNALS.unreadLanguage, range: Range): void =>
    ledger.raise(signal, range, () => ({ headline: signal.title }));
  if (
    code.value.length < 300 &&
    /\bfork\b/.test(code.value) &&
    /while\s{0,4}\(?(?:true|1|fork)\b|\bloop\b/.test(code.value)
  )
    raise(SIGNALS.forkBomb, outer);
  let calls = 0;
  for (const { 0: name, groups = {}, index } of code.value.matchAll(patternOf(vocabulary))) {
    const kind = Object.keys(groups).find((key) => groups[key] !== undefined && key !== "mark");
    const end = index + name.length;
    const range: Range = code.source
      ? cite(outer, code.source, index)
      : code.at === undefined
        ? outer
        : [code.at + index, code.at + end];
    // An expression inside a string is code too.
    if (
      kind === "string" &&
      isInline &&
      /(?:#\{|@\{\[)[^}]{0,200}(?:`|\b(?:system|exec|unlink)\b)/.test(name)
    )
      raise(CODE_SIGNALS.unreadLanguage, range);
    if (!kind || kind === "string") continue;
    if (++calls > MOST_CALLS) machine.spend(MOST_CALLS);
    const args =
      kind === "ticks"
        ? [interpolated(`"${name.replace(/^(?:qx|%x)?.|.$/gs, "")}"`)]
        : argumentsAt(code.value, end, site.home);
    const word = (value: string) =>
      derive(
        { value, origin: code.origin & ~ORIGIN.localData, range },
        value.replace(/^~(?=\/|$)/, () => site.home),
      );
    const isPiped = name === "open" && args.slice(1).some((each) => /^\||\|$|^-\|/.test(each));
    if (isInline && (isPiped || !/^(?:writes|reads)$/.test(kind))) raise(CODE_SIGNALS.unreadLanguage, range);
    if (kind === "runs" || kind === "ticks" || isPiped) {
      const line = args
        .slice(isPiped ? 1 : 0)
        .join(" ")
        .replace(/^-?\|-?|\|$/g, "")
        .trim();
      const frame = machine.deeper(site.frame, range, {
        base: undefined,
        source: undefined,
        enclosing: range,
        stdin: undefined,
      });
      const isSpelled = /^[\w./~]/.test(line) && (line.split('"').length + line.split("'").length) % 2 === 0;
      if (frame && isSpelled) machine.scope.isolated(() => machine.script(word(line), frame));
    } else {
      const [access, path] = accessOf(
        kind as keyof typeof ACCESSES,
        name,
        args,
        code.value.slice(end, end + 200).split(/[;\n]/)[0]!,
      );
      if (path && !path.startsWith(UNKNOWN) && !/^\w+:\/\//.test(path))
        ledger.touch([word(path)], access, { ...site, range });
    }
  }
}
