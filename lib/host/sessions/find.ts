import fs from "node:fs";
import { basename, join } from "node:path";
import { codeOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { wordSet } from "@/lib/core/text/words";
import { profileFolders } from "../hermes/home";
import { realPathOf } from "../paths";

export type OnProblem = (path: string, reason: string) => void;

const DATABASE = /\.(?:db|sqlite3?)$/i;
/** The gateway's table of which chat has which session. */
const SESSION_INDEX = "sessions.json";
const HOME_ENTRIES = wordSet("config.yaml SOUL.md state.db sessions memories skills cron logs profiles");
const HERMES_FILE = /^(?:session|request_dump)_.*\.json$/;

function isHome(names: string[]): boolean {
  return names.filter((name) => HOME_ENTRIES.has(name)).length >= 2;
}

/** A home holds much other JSON, credentials included, so only the places where Hermes keeps history are read. */
export function* historyOfProfile(profile: string, onProblem: OnProblem): Iterable<string> {
  for (const name of entriesOf(profile, onProblem).map((entry) => entry.name)) {
    const path = join(profile, name);
    if (name === "state.db" || HERMES_FILE.test(name)) yield path;
    if (name === "sessions") yield* inFolder(path, onProblem);
    if (name === "logs")
      yield* [...inFolder(path, onProblem)].filter((log) => HERMES_FILE.test(basename(log)));
  }
}

function* inHome(home: string, onProblem: OnProblem): Iterable<string> {
  for (const profile of profileFolders(home)) yield* historyOfProfile(profile, onProblem);
}

export function isDatabase(path: string): boolean {
  return DATABASE.test(path);
}

function* inFolder(folder: string, onProblem: OnProblem): Iterable<string> {
  const entries = entriesOf(folder, onProblem);
  if (isHome(entries.map(({ name }) => name))) return yield* inHome(folder, onProblem);
  for (const entry of entries) {
    const { name } = entry;
    if (entry.isDirectory()) {
      if (name !== ".git" && name !== "node_modules") yield* inFolder(join(folder, name), onProblem);
    } else if (name === "state.db" || (/^[^.].*\.json$/i.test(name) && name !== SESSION_INDEX)) {
      yield join(folder, name);
    }
  }
}

function entriesOf(folder: string, onProblem: OnProblem): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    onProblem(folder, `The folder cannot be read (${codeOf(error)}).`);
    return [];
  }
}

/** The databases and the JSON files that these paths name or hold, each once. */
export function findHistory(paths: string[], onProblem: OnProblem): { databases: string[]; files: string[] } {
  const found = new Map<string, string>();
  for (const given of paths) {
    if (!fs.existsSync(given)) throw new Refusal("not_found", `There is no file or folder at ${given}.`);
    for (const path of fs.statSync(given).isDirectory() ? inFolder(given, onProblem) : [given]) {
      // A broken link or a pipe has none, and is named when it is read.
      const real = realPathOf(path) ?? path;
      if (!found.has(real)) found.set(real, path);
    }
  }
  const all = [...found.values()];
  return {
    databases: all.filter(isDatabase),
    files: all.filter((path) => !isDatabase(path)),
  };
}
