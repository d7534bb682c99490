// The tests of each `find` in a command, for the later steps that delete what it finds.
import type { LossQuestion } from "../../evidence/loss";
import { type Arg, isKnown, joinPath, setOf } from "../../shell/data";
import { readFind } from "../../shell/find";
import type { Step } from "../../shell/step";
import { hasWildcard } from "../paths/glob";

const RUNS = setOf("-exec -execdir -ok -okdir");
const PRINTS = setOf("-print -print0");
/** A test whose result is not known beforehand. */
const PERHAPS = "-readable";
const MOST_WORDS = 200;
const MOST_SEARCHES = 200;

interface Search {
  root: string;
  start: string | undefined;
  /** Undefined for one that follows links, or is too long to read. */
  words: string[] | undefined;
}

/** The tests, with each command to run as one word. */
function testsIn(args: Arg[]): string[] | undefined {
  const words: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const { value } = args[at]!;
    if (RUNS.has(value)) {
      words.push("-exec");
      while (at < args.length && !/^[;+]$/.test(args[at]!.value)) at++;
    } else if (isKnown(value)) words.push(value);
    else if (/^-(?:i?name|i?path|[acm](?:time|min)|size|newer)$/.test(words.at(-1) ?? ""))
      words.splice(-1, 1, PERHAPS);
    else return undefined;
  }
  return words.length > MOST_WORDS || words.includes("-follow") ? undefined : words;
}

/** With `-delete` wherever an entry is handed to the step that deletes it. */
function asDeleting(words: string[], isOwnDelete: boolean): string[] {
  if (isOwnDelete) return ["-depth", ...words.map((word) => (word === "-exec" ? PERHAPS : word))];
  const handsOn = (word: string): boolean => word === "-exec" || word === "-delete" || PRINTS.has(word);
  if (words.includes("-printf")) return ["-delete"];
  if (words.some(handsOn)) return words.map((word) => (handsOn(word) ? "-delete" : word));
  return words.length > 0 ? ["(", ...words, ")", "-delete"] : ["-delete"];
}

export class Searches {
  /** By the path that stands for what they find. */
  readonly #searches = new Map<string, Search[]>();
  #count = 0;

  note({ name, words, cwd }: Step): void {
    const args = words.slice(words.indexOf(name) + 1);
    const { roots, found } = readFind(name, args);
    const first = args.findIndex(({ value }) => /^[-(!]/.test(value) && !/^-(?:[PEXdsx]|O\d)$/.test(value));
    const tests = /^-[HL]$/.test(args[first]?.value ?? "")
      ? undefined
      : testsIn(first < 0 ? [] : args.slice(first));
    for (const [index, { value }] of roots.entries()) {
      const key = joinPath(cwd, found[index]!.value);
      const search = {
        root: value.startsWith("/") ? value : `${cwd}/${value}`,
        start: hasWildcard(value) ? undefined : value,
        words: ++this.#count > MOST_SEARCHES || !isKnown(value) ? undefined : tests,
      };
      this.#searches.set(key, search.words ? [...(this.#searches.get(key) ?? []), search] : [search]);
    }
  }

  /** Undefined if no search gave this path. Null if what one finds cannot be worked out. */
  questionsFor(path: string, tree: boolean, isOwnDelete: boolean): LossQuestion[] | null | undefined {
    const searches = this.#searches.get(path)?.slice(isOwnDelete ? -1 : 0);
    if (searches?.some(({ words }) => !words)) return null;
    return searches?.map(({ root, start, words }) => ({
      path: root,
      // `-delete` leaves a folder that is not empty.
      tree: tree && !isOwnDelete,
      find: { start, words: asDeleting(words!, isOwnDelete) },
    }));
  }
}

/** `**` reaches any depth to `rimraf`, to most languages and to some shells, which makes it a search. */
export function withAnyDepth(question: LossQuestion): LossQuestion {
  const [, root, rest] = /^(.*?)\/\*\*(?:\/+(.*))?$/s.exec(question.path) ?? [];
  if (root === undefined) return question;
  const below = rest?.replaceAll("**/", "*").replace(/\/+$/, "");
  const tests = below ? ["(", "-path", `./${below}`, "-o", "-path", `./*/${below}`, ")"] : ["-mindepth", "1"];
  return { ...question, path: `${root}/`, find: { start: ".", words: [...tests, "-delete"] } };
}
