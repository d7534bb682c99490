// The tests of each `find` in a command, for the later steps that delete what it finds.
import type { LossQuestion } from "../../evidence/loss";
import { type Arg, isKnown, joinPath, setOf, UNKNOWN } from "../../shell/data";
import { readFind } from "../../shell/find";
import type { Step } from "../../shell/step";
import { hasWildcard } from "../paths/glob";

const RUNS = setOf("-exec -execdir -ok -okdir");
const HANDS_ON = setOf("-exec -delete -print -print0");
const FILTERS = setOf("grep egrep rg ag head tail");
/** A test whose result is not known beforehand. */
const PERHAPS = "-readable";
const MOST_WORDS = 200;
const MOST_SEARCHES = 200;
const LONGEST_LIST = 4096;

const handsOn = (word: string): boolean => HANDS_ON.has(word);

interface Search {
  root: string;
  start: string | undefined;
  /** Undefined for one that follows links, or is too long to read. */
  words: string[] | undefined;
}

const anyPathOf = (globs: string[]): string[] => [
  "(",
  ...globs.flatMap((glob) => ["-o", "-path", glob]).slice(1),
  ")",
];

/** Undefined for a `-regex` with more than plain letters, `.*`, brackets and one choice. It is never run as one. */
function asGlobs(regex: string, isExtended: boolean): string[] | undefined {
  if (regex.length > 200 || (isExtended ? /\\[(|)]/ : /(?<!\\)[(|)]/).test(regex)) return undefined;
  const plain = regex.replace(/\\(?=[(|)])|^\^|\$$/g, "");
  const [, before = "", choices = plain, after = ""] = /^([^(|)]*)\(([^()]*)\)([^(|)]*)$/.exec(plain) ?? [];
  const parts = choices.split("|").map((choice) => before + choice + after);
  if (!parts.every((part) => /^(?:[\w/-]|\\\.|\.\*?|\[\w+\])+$/.test(part))) return undefined;
  return parts.map((part) => part.replace(/\\\.|\.\*?/g, (dot) => (dot === "." ? "?" : dot.slice(1))));
}

/** The tests, with each command to run as one word. */
function testsIn(args: Arg[]): string[] | undefined {
  const words: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const { value } = args[at]!;
    if (RUNS.has(value)) {
      words.push("-exec");
      while (at < args.length && !/^[;+]$/.test(args[at]!.value)) at++;
    } else if (value === "-regex" && isKnown(args[at + 1]?.value ?? UNKNOWN)) {
      const isExtended = args.some((arg) => /^(?:posix-)?(?:extended|egrep)$/.test(arg.value));
      const globs = asGlobs(args[++at]!.value, isExtended);
      words.push(...(globs ? anyPathOf(globs) : [PERHAPS]));
    } else if (isKnown(value)) words.push(value);
    else if (/^-(?:i?name|i?path|[acm](?:time|min)|size|newer)$/.test(words.at(-1) ?? ""))
      words.splice(-1, 1, PERHAPS);
    else return undefined;
  }
  return words.length > MOST_WORDS || words.includes("-follow") ? undefined : words;
}

/** What `grep -E '(__pycache__|\.pyc$)'` keeps, as tests of find. Undefined for more than a choice of plain words. */
function asPathTests(args: string[]): string[] | undefined {
  const [pattern, ...more] = args.filter((arg) => !/^-[Ee]+$/.test(arg));
  if (!pattern || more.length > 0 || pattern.length > 200) return undefined;
  const choices = pattern.replace(/^\(([^()]*)\)$/, "$1").split(/\\?\|/);
  if (!choices.every((choice) => /^(?:[\w/]|\\?\.)(?:[\w/-]|\\?\.)*\$?$/.test(choice))) return undefined;
  const globs = choices.map((choice) =>
    `*${choice}*`.replace(/\\?\./g, (dot) => (dot === "." ? "?" : ".")).replace("$*", ""),
  );
  return anyPathOf(globs);
}

/** With `-delete` wherever an entry is handed to the step that deletes it. */
function asDeleting(words: string[], isOwnDelete: boolean): string[] {
  if (isOwnDelete) return ["-depth", ...words.map((word) => (word === "-exec" ? PERHAPS : word))];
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
      this.#add(key, [search]);
    }
  }

  /** For a step that is given what a search found, and may hand on only some of it. */
  narrow({ program, args, cwd, frame }: Step): void {
    if (!FILTERS.has(program) || frame.stdin!.value.length > LONGEST_LIST) return;
    const tests = program.endsWith("grep") ? asPathTests(args.map(({ value }) => value)) : undefined;
    for (const line of frame.stdin!.value.split("\n").filter((each) => each.endsWith("/*"))) {
      // The walk writes "something under a folder" for what is left of "everything under it".
      const key = joinPath(cwd, line.slice(0, -1) + UNKNOWN);
      const narrowed = (this.#searches.get(joinPath(cwd, line)) ?? []).map(({ words, ...search }) => {
        const isPlain = tests && words && !words.some((word) => handsOn(word) || /^-or?$/.test(word));
        return {
          ...search,
          words: ++this.#count > MOST_SEARCHES ? undefined : isPlain ? [...words, ...tests] : words,
        };
      });
      if (narrowed.length > 0) this.#add(key, narrowed);
    }
  }

  #add(key: string, searches: Search[]): void {
    const unread = searches.find(({ words }) => !words);
    this.#searches.set(key, unread ? [unread] : [...(this.#searches.get(key) ?? []), ...searches]);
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
