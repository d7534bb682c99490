import { wordsOf } from "../../shell/data";
import { globMatches } from "../paths/glob";
import type { Call } from "./call";

/**
 * A pattern describes the words after a program's name: `container? rm|rmi -f|--force !--dry-run`.
 *
 * Plain words match the operands in order and in any case: `a|b` is either,
 * `a?` is optional, `delete-*` is a glob, `**` is any number of operands and `$` is their end. `-f|--force`
 * needs one of those options anywhere, `--replicas=0` needs that value or glob, and `!-n` needs the option absent.
 */
export interface Pattern {
  words: WordTest[];
  needs: string[][];
  lacks: string[];
}

type WordTest = "**" | "$" | { exact: Set<string>; globs: string[]; optional: boolean };

export function compilePattern(text: string): Pattern {
  const pattern: Pattern = { words: [], needs: [], lacks: [] };
  for (const token of wordsOf(text.replace(/\|\s+/g, "|"))) {
    if (token.startsWith("!")) pattern.lacks.push(...token.slice(1).split("|"));
    else if (token.startsWith("-")) pattern.needs.push(token.split("|"));
    else if (token === "**" || token === "$") pattern.words.push(token);
    else {
      const choices = token.replace(/\?$/, "").split("|");
      const globs = choices.filter((choice) => choice.includes("*"));
      pattern.words.push({ exact: new Set(choices), globs, optional: token.endsWith("?") });
    }
  }
  return pattern;
}

function hasOption({ options }: Call, option: string): boolean {
  if (!option.includes("=")) return options.has(option);
  const [name = "", value = ""] = option.split("=");
  return options.values(name).some((arg) => globMatches(value, arg.value.toLowerCase()));
}

/** Whether the operands from `at` on fit the pattern's words from `test` on. */
function fits(words: WordTest[], call: Call, generous: boolean, test: number, at: number): boolean {
  const wanted = words[test];
  if (wanted === undefined) return true;
  const word = call.words[at];
  if (wanted === "$") return word === undefined;
  if (wanted === "**")
    return (
      fits(words, call, generous, test + 1, at) ||
      (word !== undefined && fits(words, call, generous, test, at + 1))
    );
  let isWanted = word !== undefined && wanted.exact.has(word);
  if (word !== undefined)
    for (const glob of wanted.globs) isWanted ||= glob === "*" || globMatches(glob, word);
  if (isWanted && fits(words, call, generous, test + 1, at + 1)) return true;
  if (wanted.optional && fits(words, call, generous, test + 1, at)) return true;
  return (
    generous &&
    word !== undefined &&
    call.options.isDoubtful(call.operands[at]!) &&
    fits(words, call, generous, test, at + 1)
  );
}

/** When `generous`, an operand that may be an unfamiliar option's value can be passed over. */
export function matchesPattern({ words, needs, lacks }: Pattern, call: Call, generous: boolean): boolean {
  return (
    fits(words, call, generous, 0, 0) &&
    needs.every((choices) => choices.some((option) => hasOption(call, option))) &&
    !lacks.some((option) => hasOption(call, option))
  );
}
