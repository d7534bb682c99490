// All that is particular to one agent. It is data and small functions, since the hook and the browser load it too.
import type { Outcome, Proposal } from "../api/actions";
import type { ToolArgs } from "../risk/types";
import type { ToolTable } from "./mapping";

/** What an event asks of the hook: a decision, an answer to the agent's own prompt, or to note how a call ended. */
export type Moment = "before" | "prompt" | "after";

export type HookCall = Pick<
  Proposal,
  "tool" | "args" | "session" | "parentSession" | "callId" | "cwd" | "backend"
>;

export type Ending = Pick<Outcome, "status"> & { result: unknown };

/** The little of the agent's machine that the hook looks at. */
export interface Disk {
  exists(folder: string | undefined, path: string): boolean;
  /** The end of a file, or nothing if it cannot be read. */
  tail(file: string): string;
}

export interface Handler {
  command: string;
  timeout: number;
  [field: string]: unknown;
}

/** A handler for each event. */
export type Entries = Record<string, Handler>;

/** What `connect` puts in a JSON file. */
export interface Additions {
  /** Each is added to the list at its path, and taken out again by `disconnect`. */
  items: [path: string[], item: unknown][];
  /** Each is set, and taken out again by `disconnect`. */
  members?: [path: string[], value: unknown][];
  /** Each is set if nothing is there, and may stay. */
  defaults?: [path: string[], value: unknown][];
}

export interface SettingsFile {
  /** In the agent's folder. */
  name: string;
  syntax: "jsonc" | "json5" | "toml";
  /** What the change does, for the person who is shown the diff. */
  summary?: string;
  /** A hook as this agent takes it, from its command and its timeout in seconds. */
  handler(command: string, seconds: number, moment: Moment): Handler;
  /** Without it, each hook is a group of its own in `hooks.EVENT`. */
  additions?(entries: Entries, ownFolder: string, values: unknown): Additions;
  /** Whether a member, or an item of the list at this path, is ours. Without it, that is a hook that runs our script. */
  isOurs?(path: string[], value: unknown): boolean;
  /** Why the agent would run none of the hooks. */
  whyOff(values: unknown, text: string): string | undefined;
  /** A feature that would get round the hook, which `connect` switches off unless it is given `keepFlag`. */
  bypass?: { feature: string; effect: string; keepFlag: string };
  /** Other JSON files in its folder that hold hooks. */
  moreHooksIn?: string[];
}

/** What the rules guard, whichever agent makes the call. All in lower case. */
export interface Guarded {
  /** A pattern for the names of its folders, after the dot. */
  folders: string;
  /** Files in its folder. A `*` stands for any part of one name. */
  credentials?: string[];
  /** Names of files that it reads in any folder, as settings or as instructions. */
  settings?: string[];
  instructions?: string[];
  /** Where it writes plans and memory as a matter of course. Other agents' tools for that ask nobody either. */
  notes?: RegExp;
  /** Patterns of the commands that change its settings or start it unguarded, with an example that each must match. */
  commands: Record<string, string>;
  /** Its program, and those flags of it that take a value. */
  program: string;
  valueFlags?: string;
}

/** An agent that is gated by the command hook. */
export interface HookAgent {
  id: string;
  title: string;
  aliases: string[];
  /** In the user's home. */
  folder: string;
  /** Where its environment moves that folder to. */
  movedFolder?(env: Record<string, string | undefined>): string | undefined;
  /** How the names of its other profiles' folders begin, in the user's home. */
  profilePrefix?: string;
  /** The first is the one before a tool call. */
  events: Record<string, Moment>;
  /** Events of calls that are stopped only by exit code 2, and whose end is never reported. */
  bareEvents?: string[];
  /** The longest hold that ends before the agent's default timeout, after which it would run the call. */
  safeWaitSeconds: number;
  shellTool: string;
  tools: ToolTable;
  /** Whether a payload is this agent's, though it came to another's hook. */
  sent?(fields: ToolArgs): boolean;
  /** Its payload in Claude Code's field names, which most agents copy. */
  standardFields?(fields: ToolArgs): ToolArgs;
  /** Whether a call only makes others, each of which comes to the hook by itself. */
  isWrapper?(fields: ToolArgs): boolean;
  /** Why it might touch another file than the one that the call names, which is the one that would be judged. */
  whyUnclear?(call: HookCall, disk: Disk): string | undefined;
  /**
   * Only a person's yes to this very call, given as `approval`, may stand in for the agent's own prompt. Any other
   * release leaves the agent's permissions to refuse or ask as they did before.
   */
  release(approval: string | undefined): object | undefined;
  refuse(reason: string): object;
  /** For an event of the moment `prompt`, about a call that a person approved. */
  promptAnswer?: object;
  ending(fields: ToolArgs, call: HookCall, disk: Disk): Ending;
  settings: SettingsFile;
  /** A folder that `connect` makes in the agent's, with the files for it or else a copy of `integrations/ID`. */
  extension?: {
    folder: string;
    purpose: string;
    files?(entries: Entries): Record<string, object>;
    /** A sentence, if these settings keep the agent from loading it. */
    whyOff?(values: unknown): string | undefined;
  };
  /** Arguments for its program that show whether it has loaded the extension, and what they then print. */
  loadCheck?: { args: string[]; folderVariable: string; prints: RegExp };
  guarded: Guarded;
  /** What its own prompts do about a call that a person approved. */
  ownPrompts: string;
  /** What a person must know of it that no setting can mend. */
  caveat: string;
}
