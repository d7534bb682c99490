// Which entries a `find … -delete` can reach. A test that cannot be worked out here may go either way.
import { globMatches } from "../risk/paths/glob";
import { setOf } from "../shell/data";

export interface FoundEntry {
  /** As find would print it. Undefined if a wildcard chose the starting point. */
  path: string | undefined;
  /** Undefined for the starting point, whose name depends on how it was written. */
  name: string | undefined;
  depth: number;
  kind: "file" | "folder" | "link" | "special";
  size: number;
  /** Of a folder, where it is known and nothing empties it meanwhile. */
  isEmpty?: boolean;
  /** The least and the most that its age can be when find looks. */
  ageMinutes: [number, number];
}

/** Undefined is "perhaps". */
type Truth = boolean | undefined;
type Test = (entry: FoundEntry) => Truth;

const ALWAYS_TRUE = setOf("-true -print -print0 -ls -depth -xdev -mount -noleaf");
const PLAIN = setOf("-nouser -nogroup -readable -writable -executable");
const TAKES_ONE =
  /^-(?:i?(?:regex|lname)|regextype|[acB](?:time|min|newer)|newer\w*|user|group|[ug]id|perm|inum|links|samefile|printf|fprint0?|fls)$/;
const TYPES = { file: "f", folder: "d", link: "l" };
const UNITS: Record<string, number> = { c: 1, w: 2, b: 512, "": 512, k: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };
const MINUTES_A_DAY = 1440;

class NotUnderstood extends Error {}

const not = (truth: Truth): Truth => (truth === undefined ? undefined : !truth);

function both(first: Test, second: Test): Test {
  return (entry) => {
    const left = first(entry);
    if (left === false) return false;
    const right = second(entry);
    return right === false ? false : left && right;
  };
}

const negated =
  (test: Test): Test =>
  (entry) =>
    not(test(entry));

function matches(pattern: string, text: string | undefined, ignoresCase: boolean): Truth {
  // What `?`, a bracket or another case makes of other letters depends on the locale.
  const isLocal = (ignoresCase || /[?[]/.test(pattern)) && /[^ -~]/.test(pattern + text);
  if (text === undefined || isLocal || /\\|\[[:=.!^]?[[\]]|\[[:=.]|\[[^\]]{60}/.test(pattern))
    return undefined;
  const fold = (each: string): string => (ignoresCase ? each.toLowerCase() : each);
  return globMatches(fold(pattern), fold(text)) && (pattern.includes("[") ? undefined : true);
}

/** `+N`, `-N` or `N`, against a value that is known to lie between two others. */
function compares(sign: string, wanted: number, least: number, most: number): Truth {
  if (least <= wanted && wanted <= most) return undefined;
  return sign === (least > wanted ? "+" : "-");
}

/** Versions of find round in different ways, so a value within one unit of the limit may go either way. */
function measures(test: string, operand: string): Test {
  const [, sign = "", digits, unit = ""] = /^([+-]?)(\d+)([cwbkMG]?)$/.exec(operand) ?? [];
  return ({ kind, size, ageMinutes: [least, most] }) => {
    if (!digits || kind === "folder" || (test === "-size" ? kind !== "file" : unit)) return undefined;
    if (test === "-size")
      return compares(sign, Number(digits), size / UNITS[unit]! - 1, size / UNITS[unit]! + 1);
    const scale = test === "-mmin" ? 1 : MINUTES_A_DAY;
    return compares(sign, Number(digits), least / scale - 1, most / scale + 1);
  };
}

class Expression {
  /** Set whenever an entry may get as far as `-delete`. */
  deletes = false;
  /** Set when an entry surely gets as far as `-prune`. */
  prunes = false;
  /** Set by a test that may go either way. */
  doubts = false;
  minDepth = 0;
  maxDepth = Infinity;
  readonly test: Test;

  constructor(private readonly words: string[]) {
    this.test = this.#anyOf();
    if (words.length > 0) throw new NotUnderstood();
  }

  #take(...wanted: string[]): boolean {
    return wanted.includes(this.words[0] ?? "") && this.words.shift() !== undefined;
  }

  #next(): string {
    const word = this.words.shift();
    if (word === undefined) throw new NotUnderstood();
    return word;
  }

  #anyOf(): Test {
    const first = this.#allOf();
    return this.#take("-o", "-or") ? negated(both(negated(first), negated(this.#anyOf()))) : first;
  }

  #allOf(): Test {
    const primary = this.#primary(this.#next());
    const first: Test = (entry) => {
      const truth = primary(entry);
      this.doubts ||= truth === undefined;
      return truth;
    };
    this.#take("-a", "-and");
    return [undefined, "-o", "-or", ")"].includes(this.words[0]) ? first : both(first, this.#allOf());
  }

  #primary(word: string): Test {
    if (word === "!" || word === "-not") return negated(this.#primary(this.#next()));
    if (word === "(") {
      const inner = this.#anyOf();
      if (this.#take(")")) return inner;
      throw new NotUnderstood();
    }
    if (word === "-delete") return () => void (this.deletes = true);
    if (word === "-prune") return () => ((this.prunes ||= !this.doubts), true);
    if (word === "-empty") return (entry) => (entry.kind === "file" ? entry.size === 0 : entry.isEmpty);
    if (ALWAYS_TRUE.has(word)) return () => true;
    if (PLAIN.has(word)) return () => undefined;

    const operand = this.#next();
    const ignoresCase = word.startsWith("-i");
    if (/^-i?name$/.test(word)) return ({ name }) => matches(operand, name, ignoresCase);
    if (/^-i?(?:path|wholename)$/.test(word)) return ({ path }) => matches(operand, path, ignoresCase);
    if (word === "-type")
      return ({ kind }) => (kind === "special" ? undefined : operand.includes(TYPES[kind]));
    if (word === "-xtype")
      return ({ kind }) =>
        kind === "special" || kind === "link" ? undefined : operand.includes(TYPES[kind]);
    if (word === "-size" && /^0c?$/.test(operand))
      return ({ kind, size }) => (kind === "file" ? size === 0 : undefined);
    if (/^-(?:size|mtime|mmin)$/.test(word)) return measures(word, operand);
    if (TAKES_ONE.test(word)) return () => undefined;
    if (!/^-m(?:in|ax)depth$/.test(word) || !/^\d+$/.test(operand)) throw new NotUnderstood();
    this[word === "-mindepth" ? "minDepth" : "maxDepth"] = Number(operand);
    return () => true;
  }
}

/** Each is false only if find surely does not. */
export interface FindReach {
  deletes: boolean;
  /** It looks inside, if the entry is a folder. */
  descends: boolean;
}

/** `words` are find's arguments after its starting points. With `-depth`, which `-delete` implies, it prunes nothing. */
export function findReach(words: string[]): (entry: FoundEntry) => FindReach {
  try {
    const expression = new Expression([...words]);
    const mayPrune = !words.includes("-depth");
    return (entry) => {
      expression.deletes = expression.prunes = expression.doubts = false;
      if (expression.minDepth <= entry.depth && entry.depth <= expression.maxDepth) expression.test(entry);
      const descends = entry.depth < expression.maxDepth && !(mayPrune && expression.prunes);
      return { deletes: expression.deletes, descends };
    };
  } catch (error) {
    if (error instanceof NotUnderstood) return () => ({ deletes: true, descends: true });
    throw error;
  }
}

export function findMayDelete(words: string[]): (entry: FoundEntry) => boolean {
  const reach = findReach(words);
  return (entry) => reach(entry).deletes;
}
