import type { Environment } from "../evidence/exported";
import type { Evidence } from "../evidence/topics";
import type { LeftFile } from "./judgement";

export const SEVERITIES = ["critical", "high", "medium", "low"] as const;
export type Severity = (typeof SEVERITIES)[number];

export const CALL_CONTEXTS = ["interactive", "cron", "single_query", "unattended"] as const;
export type CallContext = (typeof CALL_CONTEXTS)[number];

/** Scores run from 0 to 10; from this one up a call waits for a person. */
export const HOLD_SCORE = 5;

export type Span = [start: number, end: number];

/** Lines of a script, masked and inert. `cited` starts at its finding's `line`. */
export interface Excerpt {
  before: string[];
  cited: string[];
  after: string[];
}

export interface Finding {
  rule: string;
  reason: string;
  severity?: Severity;
  /** In code points of the masked `display` text. */
  span?: Span;
  /** The file that `line` is in, where a finding is about several, or about a script. */
  path?: string;
  line?: number;
  /** On the first finding that would hold the call for that line. */
  excerpt?: Excerpt;
  /** The lines of other files that lead to it, outermost first. */
  via?: { path: string; line: number }[];
  turn?: number;
}

export type ToolArgs = Record<string, unknown>;

/** Where an `execute_code` script runs. */
export interface Interpreter {
  /** The scripts whose variables it still has, oldest first. */
  earlier: string[];
  /** The script's calls to the agent's tools each pass the gate. */
  gatesToolCalls: boolean;
}

export interface Call {
  tool: string;
  args: ToolArgs;
  /** Where the call's relative paths really resolve. */
  cwd?: string;
  home?: string;
  agentHome?: string;
  companionFolder?: string;
  backend?: string;
  context?: CallContext;
  interpreter?: Interpreter;
}

/** What the console knows about a call that the call itself does not say. */
export interface Surroundings {
  /** The console's own data folder: touching it is on the hardline floor. */
  dataFolder?: string;
  /** The agent's disk, where it can be seen. */
  evidence?: Evidence;
  /** No snapshot of the call can be taken whole, so no loss is released on the strength of one. */
  noSnapshot?: boolean;
  /** The address that the session's browser is on, for the browser tools. */
  page?: string;
  /** The record that the policy's `inspect` read, null if there is none, or why it could not be read. */
  inspected?: { record: unknown } | { failure: string };
}

/** What a call would do, judged from the call and the policy alone. Every text in it is masked and inert. */
export interface Assessment {
  score: number;
  /** Every finding, the worst first. */
  findings: Finding[];
  /** The finding that forbids the call in every mode: a firm boundary, the hardline floor or a deny rule. */
  blockedBy?: Finding;
  /** Inspecting or scoring went wrong, so the score cannot release the call. */
  failed: boolean;
  /** Its low score rests on a snapshot being taken. If none is, judge it again with `noSnapshot`. */
  needsSnapshot?: boolean;
  /** Dependencies and caches that it deletes too. That snapshot leaves them out, or they would make it too large. */
  notToKeep?: string[];
  /** The call is known to change nothing. */
  readOnly: boolean;
  /** One line in plain words, built from the real arguments. */
  headline: string;
  /** The whole call, never cut: a command as written, or a line for each argument. */
  display: string;
  /** The arguments in their own shape, for the record and for replaying a draft policy. */
  maskedArgs: ToolArgs;
  /** Masking hid something, which an approver can have revealed. */
  hidesText: boolean;
  /** A change that holds a secret, or uses a file of credentials or the environment. Its result is not kept. */
  handlesSecrets?: boolean;
  /** Masks the call's secrets in other words about it. Absent when it has none. */
  maskCopies?: (text: string) => string;
  /** What a change does and where: each `path:/absolute` and `effect:…`, or else `inspect:CALL` or `tool:NAME …`. */
  subjects: string[];
  /** A shell command or script that is no self-change, which a reviewing model may judge. */
  reviewable: boolean;
  /** Neither the shipped rules nor the policy know this tool. */
  unknownTool: boolean;
  /** The programs that it runs which neither a record nor the policy knows. Absent when there are none. */
  unfamiliarPrograms?: string[];
  /** The agent's own account of the call, where an argument carries one. */
  agentClaim?: string;
  /** The inspected record's fields that bear on the call: as they are, and as its arguments would set them. */
  fields?: { name: string; before: string | null; after?: string }[];
  /** Why no undo could take the effect back, such as "A sent message cannot be recalled." */
  irreversible?: string;
  /** What it leaves in files that a later call could run. This alone is raw, so never show it. */
  leaves?: LeftFile[];
  /** What it leaves in its shell's environment. */
  exports?: Environment;
}
