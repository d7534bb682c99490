import { setOf, wordsOf } from "../../shell/data";
import { HELP, type Program } from "../programs/program";
import type { Call } from "./call";
import { compilePattern, matchesPattern, type Pattern } from "./patterns";
import type { Rule } from "./rule";
import { type RuleName, RULES } from "./rules";

interface Compiled {
  reads: Pattern[];
  passes: Pattern[];
  holds: { rule: Rule; pattern: Pattern; test?: (call: Call) => boolean }[];
  help: ReadonlySet<string>;
}

const hasSubcommand = ({ words }: Pattern): boolean =>
  words.some((word) => typeof word === "object" && word.exact.size > word.globs.length);

function compile({ reads = [], passes = [], holds = {}, help }: Program): Compiled {
  const held = Object.entries(holds).flatMap(([name, uses]) => {
    const rule = RULES[name as RuleName];
    const unless = rule.unless ? ` !${wordsOf(rule.unless).join("|")}` : "";
    return [uses].flat().map((use) => {
      if (typeof use === "string") return { rule, pattern: compilePattern(use + unless) };
      if (typeof use === "function") return { rule, pattern: compilePattern(unless), test: use };
      return { rule, pattern: compilePattern(use.pattern + unless), test: use.test };
    });
  });
  return {
    reads: [reads].flat().map(compilePattern),
    passes: [passes].flat().map(compilePattern),
    holds: held,
    help: setOf(help ?? (held.some(({ pattern }) => hasSubcommand(pattern)) ? HELP : "")),
  };
}

const COMPILED = new WeakMap<Program, Compiled>();

/** A record is compiled when its program is first met, which keeps start-up quick. */
function compiled({ record }: Call): Compiled {
  if (!COMPILED.has(record)) COMPILED.set(record, compile(record));
  return COMPILED.get(record)!;
}

export function rulesMatching(call: Call): Rule[] {
  const matched: Rule[] = [];
  for (const { rule, pattern, test } of compiled(call).holds)
    if (!matched.includes(rule) && matchesPattern(pattern, call, true) && (test?.(call) ?? true))
      matched.push(rule);
  return call.overruled ? matched.filter(({ id }) => !call.overruled!.includes(id)) : matched;
}

export function isRead(call: Call): boolean {
  return compiled(call).reads.some((pattern) => matchesPattern(pattern, call, false));
}

export function isPassed(call: Call): boolean {
  return isRead(call) || compiled(call).passes.some((pattern) => matchesPattern(pattern, call, true));
}

/** The program is only asked to describe itself. */
export function isHelp(call: Call): boolean {
  const { args, options, step } = call;
  const last = args.at(-1)?.value;
  if (step.launches || last === undefined) return false;
  if (args.length === 1 && (last === "--help" || last === "--version")) return true;
  const before = args.at(-2)?.value ?? "";
  const mayBeValue = before.startsWith("-") && !call.record.switches?.test(before);
  return compiled(call).help.has(last) && options.separator === undefined && !mayBeValue;
}
