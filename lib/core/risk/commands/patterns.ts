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
  const [name = "", value] = option.split("=");
  return value === undefined
    ? options.has(name)
    : options.values(name).some((arg) => globMatches(value, arg.value.toLowerCase()));
}

/** When `generous`, an operand that may be an unfamiliar option's value can be passed over. */
export function matchesPattern(pattern: Pattern, call: Call, generous: boolean): boolean {
  const from = (test: number, at: number): boolean => {
    const wanted = pattern.words[test];
    if (wanted === undefined) return true;
    const word = call.words[at];
    if (wanted === "**") return from(test + 1, at) || (word !== undefined && from(test, at + 1));
    if (wanted === "$") {
      if (word === undefined) return true;
    } else {
      const fits =
        word !== undefined &&
        (wanted.exact.has(word) || wanted.globs.some((glob) => globMatches(glob, word)));
      if ((fits && from(test + 1, at + 1)) || (wanted.optional && from(test + 1, at))) return true;
    }
    if (wanted === "$" || !generous || word === undefined) return false;
    return call.options.isDoubtful(call.operands[at]!) && from(test, at + 1);
  };
  return (
    from(0, 0) &&
    pattern.needs.every((choices) => choices.some((option) => hasOption(call, option))) &&
    !pattern.lacks.some((option) => hasOption(call, option))
  );
}
