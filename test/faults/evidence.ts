// All that the checker is given. The ledgers are written by the callers, from what they sent, heard and did.

export const OUTAGES = [
  "replica killed",
  "companion killed",
  "database killed",
  "database restarted",
  "database connections cut",
  "freeze",
] as const;
export type Outage = (typeof OUTAGES)[number];

export const REQUEST_DROPS = ["request lost", "request abandoned", "answer lost"] as const;
export const FAULTS = [
  ...OUTAGES,
  ...REQUEST_DROPS,
  "transaction cut",
  "commit lost",
  "commit unconfirmed",
  "seal cut",
  "companion's answer lost",
] as const;
export type Fault = (typeof FAULTS)[number];

export type CallKind = "read" | "write" | "delete" | "forbidden";
/** A `wide` call works on a whole git project. A `shared` one also writes in a new folder that others write in. */
export type Reach = "narrow" | "wide" | "shared";
export type Decision = "approve" | "reject";

/** Ticks of the ledger's counter, from the first sending of a request to the answer of its last retry. */
export interface Span {
  sentAt: number;
  answeredAt: number;
}

export interface Run extends Span {
  /** The answer that the agent took as leave to run. */
  on: "proposal" | "claim";
  command: string;
}

export interface Vote extends Span {
  approver: string;
  /** The id of the token that sent it. */
  token: string;
  decision: Decision;
  /** As the approver was shown them. */
  display: string;
  fingerprint: string;
  status: number;
  /** A refusal's words, which name whoever decided first. */
  detail?: string;
}

export interface Click {
  status: number;
  undoId?: string;
  /** It was to take an undo back. */
  takesBack?: boolean;
}

/** A decision or a claim by someone who has no right to make it. */
export interface Trespass {
  what: string;
  status: number;
}

export interface Call {
  name: string;
  kind: CallKind;
  reach: Reach;
  command: string;
  /** The file that a `shared` call makes. */
  sharedFile?: string;
  /** What a person did beside it: each file as they last left it, where null is deleted, and their commits. */
  work: { files: Record<string, string | null>; commits: string[] };
  /** Ticks of the ledger's counter, from before its proposal to after its undo. */
  sentAt: number;
  endedAt?: number;
  /** Each state that its agent was told of. */
  heard: string[];
  trespasses: Trespass[];
  /** Absent if the proposal was refused. */
  id?: string;
  runs: Run[];
  votes: Vote[];
  clicks: Click[];
  /** An outcome that the console acknowledged. */
  reported?: "ok" | "error";
  /** Whether the console acknowledged a withdrawal. */
  withdrawn?: boolean;
  /** What a person made of the file after the call. Null is no file. */
  edit?: { when: "before the outcome" | "before the undo" | "after the undo"; content: string | null };
  /** The file, at the moment when the console first said `undone`. */
  restored?: string | null;
  /** As the console gave it when the run was over. */
  finalState?: string;
}

export interface ProjectState {
  commits: string[];
  reflog: string[];
  /** Of `PROJECT_FILE`. */
  mode: number;
}

export class Ledger {
  readonly calls: Call[] = [];
  /** From a freeze's acknowledgement to the first sending of its lifting. */
  readonly freezes: { from: number; to: number }[] = [];
  /** Only those that met something: a connection, a request or a running process. */
  readonly faults: { kind: Fault; where: string; at: number; time: string }[] = [];
  readonly checkpoints: string[] = [];
  /** Answers that the protocol does not allow, and processes that ended by themselves. */
  readonly surprises: string[] = [];
  retries = 0;
  private ticks = 0;

  tick(): number {
    return ++this.ticks;
  }

  landed(kind: Fault, where: string): void {
    this.faults.push({ kind, where, at: this.tick(), time: new Date().toISOString() });
  }
}

export type Ledgers = Pick<Ledger, "calls" | "freezes" | "faults" | "checkpoints" | "surprises" | "retries">;

export interface Evidence extends Ledgers {
  /** Every file in the workspace but git's own, by its relative path. */
  files: Record<string, string>;
  /** By the name of each `wide` call. */
  projects: Record<string, ProjectState>;
  /** The export, and the verifier keys as they were at the start. */
  log: string;
  keys: string;
}

export const PROJECT_FILE = "app.py";
export const SHARED_MODE = 0o666;

export const fileOf = (name: string) => `${name}/notes.txt`;
export const contentBefore = (name: string) => `${name}, before\n`;

export function contentAfter({ name, kind }: Pick<Call, "name" | "kind">): string | null {
  if (kind === "read") return contentBefore(name);
  return kind === "write" ? `${name}\n` : null;
}
