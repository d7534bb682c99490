import type { z } from "zod";
import { compilePattern, type Pattern } from "../risk/commands/patterns";
import { programName } from "../shell/step";

const MOST_WORDS = 10;

/** Subcommands as an operator writes them: `tenants wipe`, `* list`, `sync --force`. */
export function compileUse(source: string): Pattern {
  const words = source.replace(/\s*\|\s*/g, "|").split(/\s+/);
  if (words.length > MOST_WORDS) throw new Error(`write at most ${MOST_WORDS} words`);
  const odd = words.find((word) => /["'`;&<>()]|\$.|^\||\|\||\|$|^!(?!-)/.test(word));
  if (odd)
    throw new Error(`“${odd}” is no subcommand or option. Write plain words, such as "users delete --force"`);
  // Options keep their case, since -d is not -D.
  const lower = words.map((word) =>
    word.replace(/^!?-[^=]*|(.+)/g, (option, rest?: string) => rest?.toLowerCase() ?? option),
  );
  return compilePattern(lower.join(" "));
}

/** A name as the rules see it: in lower case, with no `.exe` or version. */
export function readProgramName(source: string): string {
  if (/[\s/\\]/.test(source))
    throw new Error('write only the program\'s name, such as "acmectl", with no folder or subcommand');
  return programName(source);
}

interface Entry {
  match: string;
  score?: number;
  reads: Pattern[];
  holds: Pattern[];
  releases: Pattern[];
}

export function checkProgram(entry: Entry, context: z.RefinementCtx): void {
  const lists = ["reads", "holds", "releases"] as const;
  if (entry.score === undefined && lists.every((list) => entry[list].length === 0))
    context.addIssue({ code: "custom", message: "says nothing. Give it reads, holds, releases or a score." });
  for (const list of lists) {
    for (const [index, { words }] of entry[list].entries()) {
      if (typeof words[0] === "object" && words[0].exact.has(entry.match) && words.length > 1)
        context.addIssue({
          code: "custom",
          path: [list, index],
          message: `repeats “${entry.match}”. Write only what follows the name.`,
        });
    }
  }
}
