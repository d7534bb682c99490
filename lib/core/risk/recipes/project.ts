// What the readers of recipes share: finding their files, and running their lines.
import { posix } from "node:path";
import { parse as parseYaml } from "yaml";
import { quoted } from "../../shell/branches/getopt";
import {
  cite,
  type Data,
  derive,
  excerpt,
  isKnown,
  joinPath,
  NOTHING,
  ORIGIN,
  type Range,
  UNKNOWN,
} from "../../shell/data";
import { runScript } from "../../shell/files/run";
import { exportKey } from "../../shell/parameters";
import { type Call, summarise } from "../commands/call";
import { WEIGHT } from "../commands/ledger";

/** Runs the recipes that a call names. Returns whether their file was read. */
export type Recipes = (call: Call) => boolean;

export interface ProjectFile {
  path: string;
  folder: string;
  text: string;
  data: Data;
  /** The range that cites a place in it. */
  at(offset: number): Range;
}

/** A path from where the walk is now, which a recipe may have changed. */
export const resolve = ({ inspector }: Call, path: string): string =>
  joinPath(inspector.machine.scope.cwd, path);

export function readFile(call: Call, name: string): ProjectFile | undefined {
  const { step, inspector } = call;
  const { machine } = inspector;
  if (!inspector.ledger.place.evidence && machine.files.size === 0) return undefined;
  const path = resolve(call, name);
  const file = derive(step.name, path);
  // What the command has only just cloned or unpacked is not there to be read.
  if (!machine.files.has(path) && machine.recall(file)) return undefined;
  const data = machine.load(file, step);
  if (!data) return undefined;
  if (data.origin & ORIGIN.download)
    machine.observer.problem("runs_downloaded_file", step.range, data.origin);
  else if (data.origin & ORIGIN.edited || !isKnown(data.value.slice(0, 1)))
    machine.observer.problem("unknown_code", step.range, 0);
  const { source, value: text } = data;
  machine.spend(text.length / 64);
  const at = (offset: number): Range => (source ? cite(step.range, source, Math.max(offset, 0)) : step.range);
  return { path, folder: posix.dirname(path), text, data, at };
}

export function readFirst(call: Call, folder: string, names: string[]): ProjectFile | undefined {
  for (const name of names) {
    const file = readFile(call, `${folder}/${name}`);
    if (file) return file;
  }
  return undefined;
}

/** A folder and those above it, nearest first, as far as the home. */
export function upwards({ step }: Call, start: string): string[] {
  const folders = [start];
  for (
    let folder = start;
    folder.startsWith("/") && folder !== "/" && folder !== step.home && folders.length < 16;
  )
    folders.push((folder = posix.dirname(folder)));
  return folders;
}

export function readNearest(call: Call, start: string, names: string[]): ProjectFile | undefined {
  for (const folder of upwards(call, start)) {
    const file = readFirst(call, folder, names);
    if (file) return file;
  }
  return undefined;
}

/** The paths that a wildcard names. A failure to list them holds the call. */
export const listed = (call: Call, pattern: string): string[] =>
  call.inspector.machine.observer.matches?.(resolve(call, pattern), call.step)?.map(({ path }) => path) ?? [];

/** Runs `body` in a folder, as a process of its own. */
export function inFolder<T>({ inspector: { machine }, step }: Call, folder: string, body: () => T): T {
  return machine.scope.isolated(() => {
    machine.changeFolder(folder, step.range);
    return body();
  });
}

export function exportVariable({ inspector: { machine }, step }: Call, name: string, value: string): void {
  const data = { value, origin: 0 };
  machine.scope.set(name, [data]);
  machine.scope.set(exportKey(name), [NOTHING]);
  machine.observer.assignment(name, data, { ...step, frame: { ...step.frame, follows: true } });
}

/** Hands a text to a new shell, and returns what it prints. */
export function runLine(
  { inspector: { machine, ledger }, step }: Call,
  value: string,
  range: Range,
  {
    args = [],
    captured = false,
    isOptional,
  }: { args?: string[]; captured?: boolean; isOptional?: boolean } = {},
): Data {
  ledger.suggestHeadline(WEIGHT.run, () => `Run ${summarise(step)}`);
  const frame = machine.deeper(step.frame, range, {
    enclosing: range,
    captured,
    isDormant: false,
    isOptional: isOptional || step.frame.isOptional,
  });
  if (!frame || !value.trim()) return NOTHING;
  const source = excerpt(value, range);
  const printed = runScript(machine, { value, origin: 0, range, source }, frame, {
    args: args.map((each) => ({ value: each, origin: 0 })),
  });
  // Recipes keep only the text, which must not say that `which` surely finds its program.
  return printed.origin & ORIGIN.guessed
    ? { ...printed, value: printed.value.replace(/^\/usr\/bin\//, `${UNKNOWN}/`) }
    : printed;
}

export const asWords = (words: readonly string[]): string => words.map(quoted).join(" ");

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** What a parsed file has under these keys, if it has the shape. */
export const under = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((from, key) => (isRecord(from) && Object.hasOwn(from, key) ? from[key] : undefined), value);

export const textsIn = (value: unknown): string[] =>
  [value].flat().filter((each) => typeof each === "string");

export const entriesOf = (value: unknown): [string, unknown][] =>
  isRecord(value) ? Object.entries(value) : [];

/** One that does not parse is held, since parsers differ over YAML. */
export function yamlIn(call: Call, file: ProjectFile | undefined): unknown {
  try {
    return file && parseYaml(file.text, { merge: true, logLevel: "error" });
  } catch {
    return void call.inspector.unread(file!.path, "it is not valid YAML", call.step.range);
  }
}

const STRING_OR_EXTRA = /("(?:[^"\\\n]|\\.)*"?)|\/\/.*|\/\*[^]*?(?:\*\/|$)|,(?=\s{0,200}[}\]])/g;

/** With comments and trailing commas, which some tools allow. None runs anything from a file that is worse. */
export function jsonIn(file: ProjectFile | undefined): unknown {
  try {
    return file && JSON.parse(file.text.replace(STRING_OR_EXTRA, "$1"));
  } catch {
    return undefined;
  }
}

/** Where a key stands, after the key of its section. */
export const keyIn = (file: ProjectFile, section: string, key: string): Range =>
  file.at(file.text.indexOf(`${JSON.stringify(key)}:`, file.text.indexOf(`"${section}"`)));
