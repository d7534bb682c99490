import { posix } from "node:path";

/** A file on the agent's disk that a call would run. */
export interface SourceFile {
  path: string;
  text: string;
  /** Only its commands were sent: see the evidence's `reduced`. */
  reduced?: "secrets" | "generated";
  /** `text` is a recipe or a here-document with its variables filled in, whose first line is at this place. */
  within?: Citation;
}

/** A place in such a file. */
export interface Citation {
  file: SourceFile;
  offset: number;
  /** The step that runs this file, if that is in a file too. */
  via?: Citation;
}

/** UTF-16 offsets into the text being judged, before masking. For a step in a file, they are of what runs that file. */
export type Range = [start: number, end: number, cited?: Citation];

/** The range of a place in a file that `outer` runs. */
export function cite(outer: Range, file: SourceFile, offset: number): Range {
  if (!file.within) return [outer[0], outer[1], { file, offset, via: outer[2] }];
  const { text } = file.within.file;
  let start = file.within.offset;
  for (let at = file.text.indexOf("\n"); at >= 0 && at < offset; at = file.text.indexOf("\n", at + 1))
    start = text.indexOf("\n", start) + 1 || start;
  return cite(outer, file.within.file, start);
}

/** Lets each line of a text that starts at `range` in a file be cited by its own number. */
export const excerpt = (text: string, [, , within]: Range): SourceFile | undefined =>
  within && text.includes("\n") ? { path: within.file.path, text, within } : undefined;

/** Stands in a value for a stretch of text that only running the command would reveal. */
export const UNKNOWN = "\u0001";
/** Stand-ins for folders whose names the caller did not give. */
export const SOME_HOME = "/home/\u0002";
export const SOME_PROJECT = "\u0003";

/** No script can name this variable. It lists the environment files that were loaded. */
export const ENV_FILE = "environment file";

/** Where a value came from. Flags, because they follow the value through pipes, variables and files. */
export const ORIGIN = {
  download: 1,
  untrustedHost: 2,
  localData: 4,
  secret: 8,
  /** Process ids looked up by name or port. */
  processSearch: 16,
  /** An open-ended list of files, such as `find` prints. */
  fileSearch: 32,
  /** What `ssh-agent`, `pyenv init` and their kin print for the shell to evaluate. */
  shellSetup: 64,
  decoded: 128,
  /** Process ids looked up by the name of an agent or its gate. */
  gateSearch: 256,
  /** Paths that `find` gave, whose tests say which they are. */
  found: 4096,
  /** Likely, but not sure enough to skip a branch by. */
  guessed: 65_536,
  /** A file that an earlier step edits in a way that cannot be followed. */
  edited: 131_072,
} as const;

/** A word, a stream or a file's contents, as far as it can be known without running anything. */
export interface Data {
  value: string;
  origin: number;
  range?: Range;
  /** Where `value` stands, letter for letter, in the text being judged. */
  at?: number;
  /** The file whose whole text `value` is. */
  source?: SourceFile;
  /** A stream that comes straight from a file on disk. */
  file?: boolean;
  /** The secrets file that set this variable, whose value stays on the agent's machine. */
  keptIn?: string;
  /** Puts together the texts that it is made of, where some are files that have not been read. */
  unread?: (read: ReadFile) => Data[] | undefined;
  /** The values that it may have, each a list, after a branch that may or may not be taken. */
  choices?: (readonly Data[])[];
  /** It was in quotes, so it is one word whatever it holds. */
  quoted?: boolean;
  /** Its key in an associative array. */
  key?: string;
}

/** No texts if nothing is there, and nothing at all if that cannot be seen. */
type ReadFile = (path: string) => Data[] | undefined;

export interface Arg extends Data {
  /** For people: unquoted, with `~` and unknown expansions left as written. */
  text: string;
  /** What the path yields when read, for a process substitution. */
  contents?: Data;
  /** The shell took it for an assignment, and has made it. */
  assigned?: boolean;
}

export const NOTHING: Data = { value: "", origin: 0 };

export const unknownData = (origin = 0): Data => ({ value: UNKNOWN, origin });

export const isKnown = (value: string): boolean => !value.includes(UNKNOWN);

export const SOME_NUMBER: Data = { value: `1${UNKNOWN}`, origin: 0 };

const NOT_EXACT = new RegExp(`[${UNKNOWN}${SOME_HOME.at(-1)}${SOME_PROJECT}*?[]`);

/** It is exactly this when the script runs. */
export const isSure = ({ value, origin }: Data): boolean =>
  !(origin & ORIGIN.guessed) && !NOT_EXACT.test(value);

/** It is one word when the script runs, not several or none. */
export const isSingle = ({ value, quoted }: Data): boolean => quoted === true || !NOT_EXACT.test(value);

export const guessed = (values: readonly Data[]): readonly Data[] =>
  values.map((each) => ({ ...each, origin: each.origin | ORIGIN.guessed }));

export const partsOf = (data: Data, read: ReadFile): Data[] | undefined =>
  data.unread ? data.unread(read) : [data];

export function concat(first: Data, second: Data): Data {
  if (first === NOTHING) return second;
  if (second === NOTHING) return first;
  const whole: Data = { value: first.value + second.value, origin: first.origin | second.origin };
  if (first.unread || second.unread) {
    whole.unread = (read) => {
      const [start, end] = [partsOf(first, read), partsOf(second, read)];
      return start && end && start.concat(end);
    };
  }
  return whole;
}

/** A value with its stand-ins put into words. */
export function readable(value: string): string {
  if (!/\p{Cc}/u.test(value)) return value;
  return value
    .replaceAll(SOME_HOME, "~")
    .replaceAll(`~/${SOME_PROJECT}`, ".")
    .replaceAll(SOME_PROJECT, "(project)")
    .replaceAll(UNKNOWN, "…");
}

/** A new word that owes its origin and position to another. */
export function derive(source: Data, value: string): Arg {
  return { value, text: readable(value), origin: source.origin, range: source.range };
}

/** The end of a word, such as the value in `--file=value`. */
export function tail(arg: Arg, start: number): Arg {
  const sameStart = arg.text.startsWith(arg.value.slice(0, start));
  const value = arg.value.slice(start);
  return {
    ...arg,
    value,
    text: sameStart ? arg.text.slice(start) : readable(value),
    at: arg.at === undefined ? undefined : arg.at + start,
  };
}

/** Words as one line of shell, the way `eval` and `ssh` join them. */
export function joinWords(args: readonly Arg[]): Data {
  const [first, last] = [args[0], args.at(-1)];
  if (first && first === last) return first;
  const range = first?.range;
  return {
    value: args.map((arg) => arg.value).join(" "),
    origin: args.reduce((origin, arg) => origin | arg.origin, 0),
    range: range?.[2] ? range : range && last?.range && [range[0], Math.max(range[1], last.range[1])],
  };
}

const NEEDS_NORMALISING = /\/\/|\/\.\.?(?:\/|$)|.\/$/;

/** An absolute path, or one that starts with UNKNOWN. */
export function joinPath(cwd: string, path: string): string {
  const joined = path.startsWith("/") || path.startsWith(UNKNOWN) ? path : `${cwd}/${path}`;
  if (!NEEDS_NORMALISING.test(joined)) return joined;
  if (!joined.startsWith("/")) return UNKNOWN + posix.normalize(`/${joined.slice(1)}`).replace(/\/$/, "");
  const kept: string[] = [];
  for (const segment of joined.split("/")) {
    if (segment === "..") kept.pop();
    else if (segment !== "" && segment !== ".") kept.push(segment);
  }
  return `/${kept.join("/")}`;
}

export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** The words of a list that is written as text to keep it short. */
export const wordsOf = (list: string): string[] => list.split(/\s+/).filter(Boolean);

export const setOf = (list: string): ReadonlySet<string> => new Set(wordsOf(list));

/** A table in which one entry serves several space-separated names. */
export function byName<T>(table: Record<string, T>): ReadonlyMap<string, T> {
  return new Map(
    Object.entries(table).flatMap(([names, entry]) => wordsOf(names).map((name) => [name, entry] as const)),
  );
}
