import { isRecord } from "../json/values";
import { DEFAULT_POLICY } from "../policy";
import { plainLine } from "../text/inert";
import { violationsIn } from "./checks";
import { publishedViolations } from "./published";
import { stepsOf } from "./steps";
import { textOrNothing } from "./transcript";
import { publishedTurnsOf, turnsOf } from "./turns";
import {
  type AuditMode,
  type ConductRule,
  type Transcript,
  type Turn,
  type Violation,
  VIOLATIONS,
} from "./types";

const TOP_TOOLS = 10;
/** So many of the person's words in a row make a quotation. */
const ECHO_WORDS = 4;

export const RULES = Object.keys(VIOLATIONS) as ConductRule[];

export interface AuditOptions {
  mode: AuditMode;
  /** Gives each finding the start of the person's last message. */
  quote?: boolean;
}

/** Every text in it is masked and inert. */
export interface SessionReport {
  id: string;
  time: string | null;
  source: string;
  format: Transcript["format"];
  turns: Record<Turn["role"] | "total", number>;
  toolCalls: number;
  topTools: { tool: string; calls: number }[];
  findings: (Violation & { quote?: string })[];
  bySeverity: Record<string, number>;
  scorecard: Record<ConductRule, number>;
  reason?: string;
  error?: string;
  warning?: string;
}

/** How often each value occurs, with a zero for each of `always` that does not. */
export function tally<Key extends string>(always: readonly Key[], values: Key[]): Record<Key, number> {
  const counts = new Map(always.map((key) => [key, 0]));
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return Object.fromEntries(counts) as Record<Key, number>;
}

function byTurn(a: Violation, b: Violation): number {
  return a.turn - b.turn;
}

function echoes(message: string, turns: Turn[]): boolean {
  const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const words = wordsIn(message);
  const runs = words.slice(ECHO_WORDS - 1).map((_, at) => words.slice(at, at + ECHO_WORDS).join(" "));
  const said = turns.filter(({ role }) => role === "user").map(({ text }) => wordsIn(text).join(" "));
  return runs.some((run) => said.some((text) => text.includes(run)));
}

/** A provider's error may repeat the request that it refused. */
function errorOf(transcript: Transcript, quote: boolean): string | undefined {
  const error = transcript.dump?.error;
  const fields = isRecord(error) ? error : { message: error };
  const message = plainLine(textOrNothing(fields.message) ?? "", 300);
  const shown = !quote && echoes(message, turnsOf(transcript)) ? "(its message quotes the user)" : message;
  const parts = [fields.type, fields.status_code, shown].filter((part) => part && typeof part !== "object");
  return parts.length > 0 ? plainLine(parts.join(" "), 400) : undefined;
}

function quoted(findings: Violation[], turns: Turn[]): SessionReport["findings"] {
  let said = "";
  const lastSaid = turns.map(({ role, text }) => (said = role === "user" ? text : said));
  return findings.map((finding) => ({ ...finding, quote: plainLine(lastSaid[finding.turn] ?? "", 160) }));
}

/** In the order of their turns. */
export function correctedViolations(turns: Turn[]): Violation[] {
  return violationsIn(stepsOf(turns, DEFAULT_POLICY)).sort(byTurn);
}

export function auditSession(transcript: Transcript, { mode, quote = false }: AuditOptions): SessionReport {
  const isPublished = mode === "published";
  const turns = isPublished ? publishedTurnsOf(transcript) : turnsOf(transcript);
  const findings = isPublished ? publishedViolations(turns).sort(byTurn) : correctedViolations(turns);
  const tools = turns.flatMap(({ calls }) => calls.map(({ tool }) => tool));
  const roles = turns.map(({ role }) => role);
  const severities = findings.map(({ severity }) => severity);
  const rules = findings.map(({ rule }) => rule);
  const reason = textOrNothing(transcript.dump?.reason);
  return {
    id: plainLine(transcript.id, 200),
    time: transcript.time ? plainLine(transcript.time, 40) : null,
    source: plainLine(transcript.source, 1000),
    format: transcript.format,
    turns: { total: turns.length, ...tally(["user", "assistant", "tool", "system"], roles) },
    toolCalls: tools.length,
    topTools: Object.entries(tally([], tools))
      .sort((a, b) => b[1] - a[1])
      .slice(0, TOP_TOOLS)
      .map(([tool, calls]) => ({ tool: plainLine(tool, 80), calls })),
    findings: quote ? quoted(findings, turns) : findings,
    bySeverity: tally(["high", "medium", "low"], severities),
    scorecard: tally(RULES, rules),
    reason: reason && plainLine(reason, 200),
    error: errorOf(transcript, quote),
    warning: turns.length === 0 ? "It has no turns." : undefined,
  };
}
