import type { Environment } from "../evidence/exported";
import type { Evidence } from "../evidence/topics";
import type { ProgramRule } from "../policy";
import type { Range } from "../shell/data";
import type { Step } from "../shell/step";

export type { Range };

/** Where a command or a path is judged. */
export interface Place {
  cwd?: string;
  home?: string;
  agentHome?: string;
  companionFolder?: string;
  backend?: string;
  dataFolder?: string;
  /** Host globs whose downloads are held, not blocked, when run straight from a pipe. */
  trustedHosts: readonly string[];
  /** The policy's own. */
  programs?: readonly ProgramRule[];
  evidence?: Evidence;
  noSnapshot?: boolean;
  holdsRecursiveDeletes?: boolean;
}

/** One rule that matched. Its reason may quote the raw text, so it is masked before it becomes a finding. */
export interface Hit {
  rule: string;
  reason: string;
  /** The reason without the words that quote the text, where it has any. */
  plainReason?: string;
  score: number;
  range?: Range;
  /** It goes only by a verb, which a line of prose has too. */
  isGuess?: boolean;
  /** On the hardline floor: blocked in every mode. */
  floor?: boolean;
  /** The agent changes its own memory, skills, schedule or config, or this gate. */
  selfChange?: boolean;
  /** Why no undo could take the effect back. */
  irreversible?: string;
  /** It would be held if no snapshot could be taken. */
  needsSnapshot?: boolean;
  /** What a file tool would lose, as in "1 file, 2 KB, not in git". */
  stakes?: string;
}

/** The rule of a command or script that was not checked to its end. No score can release it. */
export const UNFINISHED_RULE = "too_complex";

/** An address that a command or script would contact. */
export interface Contact {
  /** Lower case, with no port or trailing dot. */
  host: string;
  /** False only for what is known to be a plain fetch. */
  sends: boolean;
  range?: Range;
}

export interface RiskyAct {
  range?: Range;
  step?: Step;
  /** Plain words that name what it acts on, or nothing when that is not known. */
  said: string;
}

/** What a command or a script does with files of credentials and with the environment. */
export interface CredentialUse {
  /** Whether its output may hold what is in them. */
  mayPrint(): boolean;
  /** The steps that write to such a file. */
  edits: Range[];
  /** What is known to go into one, and where in the text that comes from. */
  written: { path: string; text: string; range?: Range }[];
}

/** What a call leaves at an absolute path. Never the text of a secrets file. */
export type LeftFile = { path: string } & (
  | { is: "download"; host?: string }
  | { is: "text"; text: string }
  | { is: "copy"; from: string }
  | { is: "edit"; apply(before: string | undefined): string | undefined }
  | { is: "unknown" }
);

/** What a shell command or a script would do. Its texts are raw. */
export interface Judgement {
  hits: Hit[];
  readOnly: boolean;
  /** The most consequential step in plain words, such as "Delete build/ and all it holds". */
  headline: string;
  /** How many steps would be held, the headline's included. */
  riskySteps: number;
  /** What judging it took, against the shell's `EFFORT_LIMIT`. */
  effort: number;
  /** Each command that would run, unquoted and unwrapped, for deny globs. */
  parts: { text: string; range?: Range }[];
  contacts: Contact[];
  /** Paths it would change: absolute where they can be resolved. */
  changedPaths: string[];
  /** Those of them, and the folders in them, that hold only dependencies or caches, of any size. */
  vastPaths?: string[];
  /** The programs of the steps that are not reads. */
  programs: string[];
  /** The programs that neither a record nor the policy knows. */
  unfamiliar: string[];
  /** What it does besides changing those paths, and where, as in "git push in path:/srv/site". */
  effects: string[];
  /** The steps that would be held, but for writes to a file of credentials. */
  riskyActs: RiskyAct[];
  credentials: CredentialUse;
  /** What it leaves in files on this machine, for a later call that runs one. */
  leaves?: LeftFile[];
  /** What it leaves in its shell's environment, with no secret among the values. */
  exports?: Environment;
}
