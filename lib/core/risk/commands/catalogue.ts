import { wordsOf } from "../../shell/data";
import type { Call } from "./call";
import { RULES } from "./families";
import { GROUPED_PROGRAMS } from "./families/cloud";
import { indexPatterns, matchesPattern } from "./patterns";
import { READS } from "./reads";
import type { Rule } from "./rule";

const RULES_BY_PROGRAM = indexPatterns(
  RULES.flatMap((rule) => {
    const unless = rule.unless ? ` !${wordsOf(rule.unless).join("|")}` : "";
    return rule.commands.map((text): [string, Rule] => [text + unless, rule]);
  }),
);
const READS_BY_PROGRAM = indexPatterns(READS.map((text): [string, true] => [text, true]));

export function rulesMatching(call: Call): Rule[] {
  const matched: Rule[] = [];
  for (const [pattern, rule] of RULES_BY_PROGRAM.get(call.program) ?? []) {
    if (!matched.includes(rule) && matchesPattern(pattern, call, true) && (rule.when?.(call) ?? true))
      matched.push(rule);
  }
  return matched;
}

export function isRead(call: Call): boolean {
  return (
    READS_BY_PROGRAM.get(call.program)?.some(([pattern]) => matchesPattern(pattern, call, false)) ?? false
  );
}

/** These take `--help` after a subcommand. BSD's `rm x --help`, by contrast, deletes x. */
const hasSubcommands = (program: string): boolean =>
  GROUPED_PROGRAMS.has(program) ||
  (RULES_BY_PROGRAM.get(program)?.some(([{ words }]) =>
    words.some((word) => typeof word === "object" && word.exact.size > word.globs.length),
  ) ??
    false);

const IGNORES_LATE_HELP =
  /^(?:redis-cli|valkey-cli|service|launchctl|diskutil|crontab|init|telinit|ip|make|just|task|rake)$/;

/** The program is only asked to describe itself. */
export function isHelp({ args, program, options, step }: Call): boolean {
  const last = args.at(-1)?.value;
  if (step.launches) return false;
  if (args.length === 1 && (last === "--help" || last === "--version")) return true;
  const asks =
    last === "--help" || last === "-help" || last === "-h" || (program === "aws" && last === "help");
  if (!asks || options.separator !== undefined || args.at(-2)?.value.startsWith("-")) return false;
  return hasSubcommands(program) && !IGNORES_LATE_HELP.test(program);
}
