import { Refusal } from "../refusal";
import { climbs, hasGlob, plainCommands, spellCommand, type PlainCommand, type PlainWord } from "./commands";
import { changesTheShell, effectsOf } from "./effects";

/** Stands for every wildcard when a pattern is itself judged as a command. */
export const STAND_IN = "wildcard";

const NAME_CHARACTER = /[\p{L}\p{N}\p{M}._+=%-]/u;

export interface Pattern extends PlainCommand {
  /** It ends in a lone `*`, which takes any further arguments and is not among its words. */
  isOpen: boolean;
  /** A command that fits it, from which to tell what it runs and which rules it raises. */
  sample: string;
}

type Piece = PlainWord["pieces"][number];

export const isWildcard = ({ isGlob, text }: Piece): boolean => isGlob && text.startsWith("*");

export function patternLines(text: string): string[] {
  return [...new Set(text.split(/\r\n?|\n/).map((line) => line.trim()))].filter(Boolean);
}

/** Nothing for a line that is not one simple command. */
export function readPattern(line: string): Pattern | undefined {
  const [command, another] = plainCommands(line) ?? [];
  if (!command || another) return undefined;
  const isOpen = command.words.length > 1 && command.words.at(-1)?.text === "*";
  const sample = spellCommand(command, ({ pieces }) =>
    pieces.map((piece) => (isWildcard(piece) ? STAND_IN : piece.text)).join(""),
  );
  return { ...command, words: isOpen ? command.words.slice(0, -1) : command.words, isOpen, sample };
}

export function readPatterns(text: string): Pattern[] {
  return patternLines(text).flatMap((line) => readPattern(line) ?? []);
}

/** Refuses a line that could never match, or that would match any command at all. */
export function checkPattern(line: string): Pattern {
  const refuse = (why: string): Refusal => new Refusal("invalid", `“${line}” cannot be a pattern. ${why}`);
  const pattern = readPattern(line);
  if (!pattern) {
    throw refuse(
      (plainCommands(line)?.length ?? 0) > 1
        ? "Put each command on a line of its own."
        : "Write one simple command, with closed quotes and no variables, substitutions, braces or here-documents.",
    );
  }
  const { steps } = effectsOf(pattern.sample, { trustedHosts: [] });
  const isAnyProgram = ({ name: { value } }: (typeof steps)[number]): boolean =>
    value.includes(STAND_IN) && (value.startsWith(STAND_IN) || !value.includes("/"));
  if (steps.some(isAnyProgram)) throw refuse("A * stands where a program goes. Name the program.");
  const setter = steps.find(changesTheShell)?.program;
  if (setter === "cd") throw refuse("Leave out the cd, and give its folder under paths.");
  if (setter) throw refuse(`${setter} changes the shell, and so what later commands mean.`);
  return pattern;
}

/** A wildcard never starts an option or a hidden name, and only `**` goes into another folder. */
function takes(wildcard: Piece, value: string, at: number): boolean {
  const character = value[at] ?? "";
  if (at === 0 && "-+".includes(character)) return false;
  if ((at === 0 || value[at - 1] === "/") && "./".includes(character)) return false;
  return NAME_CHARACTER.test(character) || (character === "/" && wildcard.text !== "*");
}

/** Follows every way of fitting at once, so it never backtracks. */
function fitsPieces(pieces: Piece[], value: string): boolean {
  let ends = new Set([0]);
  for (const piece of pieces) {
    const next = new Set<number>();
    for (let at = 0; at <= value.length; at++) {
      if (isWildcard(piece)) {
        if ((ends.has(at) || next.has(at)) && at < value.length && takes(piece, value, at)) next.add(at + 1);
      } else if (ends.has(at) && value.startsWith(piece.value, at)) next.add(at + piece.value.length);
    }
    ends = next;
  }
  return ends.has(value.length);
}

function fitsWord(wanted: PlainWord, word: PlainWord): boolean {
  if (wanted.text === "*") return !/^[-+]/.test(word.value) && !hasGlob(word) && !climbs(word);
  if (wanted.text === word.text) return true;
  // The shell expands a glob or a leading ~ only where it is not quoted.
  if (hasGlob(word) || wanted.text.startsWith("~") !== word.text.startsWith("~")) return false;
  if (!wanted.pieces.some(isWildcard)) return wanted.value === word.value;
  return !climbs(word) && fitsPieces(wanted.pieces, word.value);
}

/** A word of the command that the pattern left to a wildcard. */
export interface FreeWord extends PlainWord {
  /** It is an option whose name the pattern does not give, or a glob that a file's name could turn into one. */
  mayBeOption: boolean;
}

function freeWord(word: PlainWord, wanted?: PlainWord): FreeWord {
  const isNamed = /^[^*]*=/.test(wanted?.value ?? "");
  const startsWithGlob = word.pieces.find(({ value }) => value !== "")?.isGlob === true;
  return { ...word, mayBeOption: !isNamed && (/^[-+]/.test(word.value) || startsWithGlob) };
}

/** Nothing if the command does not fit. */
export function fitPattern(pattern: Pattern, command: PlainCommand): FreeWord[] | undefined {
  const operators = ({ redirects }: PlainCommand): string => redirects.map(({ operator }) => operator).join();
  const further = command.words.slice(pattern.words.length);
  if (
    command.words.length < pattern.words.length ||
    (further.length > 0 && !pattern.isOpen) ||
    further.some(climbs) ||
    pattern.assignments.join("\n") !== command.assignments.join("\n") ||
    operators(pattern) !== operators(command)
  ) {
    return undefined;
  }
  const pairs = [
    ...pattern.words.map((wanted, index) => [wanted, command.words[index]!] as const),
    ...pattern.redirects.map(({ target }, index) => [target, command.redirects[index]!.target] as const),
  ];
  if (!pairs.every(([wanted, word]) => fitsWord(wanted, word))) return undefined;
  return [
    ...pairs
      .filter(([wanted]) => wanted.pieces.some(isWildcard))
      .map(([wanted, word]) => freeWord(word, wanted)),
    ...further.map((word) => freeWord(word)),
  ];
}
