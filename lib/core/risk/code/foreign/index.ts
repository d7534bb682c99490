// Languages that are not parsed get a cheap test: does the code name a way to run a command or remove a file?
import { type Arg, cite, type Data, derive, type Range, UNKNOWN } from "../../../shell/data";
import type { Site } from "../../../shell/step";
import type { Inspector } from "../../commands/call";
import type { Signal } from "../../commands/rule";
import { SIGNALS } from "../../commands/signals";
import { queryRisks } from "../../commands/sql";
import type { Access } from "../../paths/access";
import { CODE_SIGNALS } from "../signals";
import { type Use, usesIn } from "./uses";
import { VOCABULARIES } from "./vocabulary";

const EFFORT_PER_USE = 40;

/** Not awk, whose first operand is code and no file. */
export const isForeign = (program: string): boolean => VOCABULARIES.has(program) && !program.endsWith("awk");

/** The command line that it runs, if it runs one. Perl's `open` does when it is given a pipe. */
function lineOf({ kind, name, args }: Use): string | undefined {
  const isPiped = name === "open" && args.slice(1).some((each) => /^-?\||\|$/.test(each));
  if (kind !== "runs" && !isPiped) return undefined;
  return args
    .slice(isPiped ? 1 : 0)
    .join(" ")
    .replace(/^-?\|-?|\|$/g, "")
    .trim();
}

function accessOf({ kind, name, args, to }: Use, code: string): [Access, string | undefined] {
  const isRecursive = /^[^;\n]{0,200}(?:recursive ?= ?T|-force|, ?TRUE)/i.test(code.slice(to, to + 220));
  if (kind === "removes" || kind === "removesTree")
    return [kind === "removesTree" || isRecursive ? "delete_tree" : "delete", args[0]];
  if (!name.endsWith("open")) return [kind === "writes" ? "write" : "read", args[0]];
  // Perl's `open` has its handle first, and its mode before the path.
  const [, mode = "", path] =
    name === "open" ? /^\s*([+<>]*)\s*([^]*)/.exec(args.slice(1).join(""))! : ["", args[1], args[0]];
  return [/a|>>/.test(mode) ? "append" : /[w>+]/.test(mode) ? "write" : "read", path];
}

/** Judges a command or a path as far as the code spells it out. */
function judgeSpelled(use: Use, code: string, site: Site, { machine, ledger }: Inspector): void {
  const { range } = site;
  const word = (value: string): Arg =>
    derive(
      { value, origin: 0, range },
      value.replace(/^~(?=\/|$)/, () => site.home),
    );
  const line = lineOf(use);
  if (line === undefined) {
    const [access, path] = accessOf(use, code);
    if (path && !path.startsWith(UNKNOWN) && !/^\w+:\/\//.test(path))
      ledger.touch([word(path)], access, site);
  } else if (/^[\w./~]/.test(line) && (line.match(/["']/g)?.length ?? 0) % 2 === 0) {
    const frame = machine.deeper(site.frame, range, {
      base: undefined,
      source: undefined,
      enclosing: range,
      stdin: undefined,
    });
    if (frame) machine.scope.isolated(() => machine.script(word(line), frame));
  }
}

/** Inline code is held for whatever it could run or remove. A script file is ordinary work, but for what it spells out. */
export function judgeForeignCode(
  code: Data,
  program: string,
  site: Site,
  inspector: Inspector,
  isInline: boolean,
): void {
  const { value, source, at } = code;
  const [vocabulary, outer] = [VOCABULARIES.get(program), code.range ?? site.range];
  if (!vocabulary || !inspector.machine.afford(value.length, outer)) return;
  const raise = (signal: Signal, range: Range): void =>
    inspector.ledger.raise(signal, range, () => ({ headline: signal.title }));
  if (value.length < 300 && /\bfork\b/.test(value) && /while\s{0,4}\(?(?:true|1|fork)\b|\bloop\b/.test(value))
    raise(SIGNALS.forkBomb, outer);
  for (const use of usesIn(value, vocabulary, site.home)) {
    inspector.machine.spend(EFFORT_PER_USE);
    const range: Range = source
      ? cite(outer, source, use.from)
      : at === undefined
        ? outer
        : [at + use.from, at + use.to];
    if (use.kind === "query") {
      if (!value.includes(":memory:") && queryRisks(use.args[0]!).has("destroys"))
        raise(CODE_SIGNALS.destroysData, range);
      continue;
    }
    if (use.kind !== "hidden") judgeSpelled(use, value, { ...site, range }, inspector);
    if (isInline && (lineOf(use) !== undefined || !/^(?:writes|reads)$/.test(use.kind)))
      raise(CODE_SIGNALS.unreadLanguage, range);
  }
}
