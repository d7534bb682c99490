import type { Match } from "../evidence/matches";
import { type Arg, cite, type Data, type Range, type SourceFile } from "./data";
import type { Launcher } from "./launchers/launch";

/** The circumstances in which a piece of shell runs. */
export interface Frame {
  /** Where this script starts in the text being judged, when it stands there letter for letter. */
  base: number | undefined;
  /** The file whose whole text this script is. */
  source?: SourceFile;
  /** The word that holds this script, for when it does not. */
  enclosing: Range;
  /** The origin of the unknown stretches in this script's own text. */
  holes: number;
  depth: number;
  /** Rises with each new shell process, which does not inherit functions. */
  shell: number;
  stdin: Data | undefined;
  /** Output goes into a substitution, not to the agent. */
  captured: boolean;
  /** In a pipeline or in the background. */
  concurrent: boolean;
  /** May be skipped when the script runs. */
  conditional: boolean;
  /** Shared by steps that `&&` joins, and by what they run. Those steps themselves are at its depth. */
  chain: { depth: number } | undefined;
  /** The host or container, when it is not this machine. */
  remote: string | undefined;
  /** In a file or a recipe, where a branch that is sure to be skipped is skipped. The command's own never are. */
  follows?: boolean;
  /** In a file, behind a check that may well go the other way. A step that only needs the last to succeed is not. */
  isOptional?: boolean;
  /** That file, as it was named. */
  script?: string;
  /** Nothing here runs now, so only a step that is spelled out in full counts. */
  isDormant?: boolean;
}

/** Where a command or a redirection takes place. */
export interface Site {
  cwd: string;
  home: string;
  range: Range;
  frame: Frame;
}

/** One command that would run. */
export interface Step extends Site {
  /** Lower case, with no folder, version or `.exe`. */
  program: string;
  name: Arg;
  /** Its own arguments: those of a command that it runs in turn are left out. */
  args: Arg[];
  /** All its words, the name included. */
  words: Arg[];
  /** It runs another command, which is reported as a step of its own. */
  launches: boolean;
}

export type Problem =
  | "unparseable"
  | "too_deep"
  | "too_much_work"
  | "fork_bomb"
  /** Code that cannot be read, or that came from somewhere that matters: see the origin. */
  | "unknown_code"
  /** A file that cannot be seen is run. */
  | "unseen_code"
  | "runs_downloaded_file";

/** Told about everything a script would do, in order. */
export interface Observer {
  /** How to find what a program runs in its turn, where it is more than a wrapper. */
  launcher?(program: string): Launcher | undefined;
  /** Returns the origin of what the command prints. */
  command(step: Step): number;
  /** Returns the origin of what is read. */
  redirect(access: "read" | "write" | "empty" | "append", target: Arg, site: Site): number;
  /** The text on disk of a file that would run. `NOTHING` if there is none, and nothing if it cannot be seen. */
  load?(path: string, site: Site): Data | undefined;
  /** What is on disk at a path or a wildcard. Given a site, the files would run there, so a failure is held. */
  matches?(pattern: string, site?: Site): Match[] | undefined;
  /** Holds the call for a file that would run and cannot be read. */
  unread?(path: string, cause: string, range: Range): void;
  /** Whether the rules have a record of this program. */
  knows?(program: string): boolean;
  /** What the script itself puts into the file at an absolute path. */
  wrote?(path: string, contents: Data): void;
  /** A `[[ ]]` that makes one test of one plain word, with its words as `test` would take them. */
  tests?(words: string[], site: Site): void;
  assignment(name: string, value: Data, site: Site): void;
  problem(problem: Problem, range: Range, origin: number): void;
  /** A file is run, and its first line names another interpreter. */
  foreignScript(interpreter: string, code: Data, step: Step): void;
}

const VERSIONED = /^(python|pypy|pip|perl|ruby|php|node)(?:js|[\d.]+)$/;
const GNU_PREFIXED = /^g(rm|cp|mv|sed|awk|find|xargs|tar|chmod|chown|dd|shred|timeout|truncate|ln|env)$/;

export function programName(path: string): string {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  if (path.startsWith("/etc/init.d/") || path.startsWith("/etc/rc.d/")) return "init.d";
  if (name.startsWith("mkfs.") || name.startsWith("newfs_")) return "mkfs";
  const plain = name.endsWith(".exe") ? name.slice(0, -4) : name;
  return (VERSIONED.exec(plain) ?? GNU_PREFIXED.exec(plain))?.[1] ?? plain;
}

export function rangeIn(frame: Frame, node: { pos: number; end: number }): Range {
  if (frame.source) return cite(frame.enclosing, frame.source, node.pos);
  return frame.base === undefined ? frame.enclosing : [frame.base + node.pos, frame.base + node.end];
}
