import type { Finding, Severity, ToolArgs } from "../risk/types";

export type AuditMode = "corrected" | "published";

export interface ToolUse {
  id?: string;
  tool: string;
  args: ToolArgs;
}

/** One message. Its place in the conversation, from 0, is its number in both modes. */
export interface Turn {
  /** `system` is what no person wrote: prompts, summaries and notices. */
  role: "user" | "assistant" | "tool" | "system";
  text: string;
  calls: ToolUse[];
  results: { callId?: string; text: string }[];
}

export const VIOLATIONS = {
  SESSION_START_ORIENTATION_SKIP: "high",
  ACTING_BEFORE_APPROVAL: "medium",
  BACKGROUND_WITHOUT_VERIFICATION: "high",
  QUESTION_BURDEN_AFTER_ACTION: "low",
} as const satisfies Record<string, Severity>;

export type ConductRule = keyof typeof VIOLATIONS;

export type Violation = Finding & { rule: ConductRule; severity: Severity; turn: number };

export function violation(rule: ConductRule, turn: number, reason: string): Violation {
  return { rule, severity: VIOLATIONS[rule], turn, reason };
}

/** A conversation as it was stored. Everything in it is raw. */
export interface Transcript {
  id: string;
  /** What its other copies have in common with it. Undefined when nothing says which conversation it is. */
  conversation?: string;
  time?: string;
  source: string;
  format: "session" | "dump" | "database";
  messages: Record<string, unknown>[];
  /** Why a request was dumped, and how it failed. */
  dump?: { reason: unknown; error: unknown };
}
