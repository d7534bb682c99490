import type { Pattern } from "../risk/commands/patterns";
import type { Boundary } from "./boundaries";
import type { Expression, Template } from "./cel";
import type { Matcher } from "./glob";

export const MODES = ["smart", "manual", "off", "observe"] as const;
export type Mode = (typeof MODES)[number];

export const HEADLESS_MODES = ["deny", "hold", "approve"] as const;
export type HeadlessMode = (typeof HEADLESS_MODES)[number];

export const GATE_MODES = ["off", "warn", "hold"] as const;
export type GateMode = (typeof GATE_MODES)[number];

export interface ConnectorCall {
  connector: string;
  call: Template;
  args: Record<string, Expression>;
}

/** An entry of the policy's `tools`. */
export interface ToolRule {
  match: string;
  matches: Matcher;
  title?: Template;
  score?: number | Expression<number>;
  inspect?: ConnectorCall;
  undo?: ConnectorCall;
}

/** An entry of the policy's `programs`. */
export interface ProgramRule {
  match: string;
  matches: Matcher;
  reads: Pattern[];
  holds: Pattern[];
  releases: Pattern[];
  /** For every use that no list names. */
  score?: number;
}

/** Gives held calls to named people. */
export interface ApproverRoute {
  matches(agent: string, tool: string): boolean;
  /** Those named, and the members of the policy's own groups. */
  logins: string[];
  /** In lower case, to match the identity provider's. */
  groups: string[];
  words: string;
}

/** A policy that is ready to judge with. It holds functions, so store its text, not this. */
export interface Policy {
  mode: Mode;
  agentModes: ReadonlyMap<string, Mode>;
  holdSeconds: number;
  undoSeconds: number;
  headless: Record<"cron" | "single_query" | "unattended", HeadlessMode>;
  rateLimit: { changesPerMinute: number; callsPerMinute: number };
  /** Whatever the disk shows of what they would lose. */
  holdsRecursiveDeletes: boolean;
  trustedHosts: readonly string[];
  deny: readonly { glob: string; matches: Matcher }[];
  /** Names, and the absolute folders of skills that are kept outside a profile. */
  quarantinedSkills: readonly string[];
  /** The policy's own, then the shipped ones. */
  boundaries: readonly Boundary[];
  tools: readonly ToolRule[];
  programs: readonly ProgramRule[];
  routes: readonly ApproverRoute[];
  conduct: Record<"plan" | "orientation" | "background", GateMode>;
}

export interface PolicyError {
  line: number;
  message: string;
}

export type Failure = { ok: false; errors: PolicyError[] };
