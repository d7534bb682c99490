import { z } from "zod";
import { type ConductRule, VIOLATIONS } from "../conduct/types";
import { eventFilterSchema } from "./history";

/** With these, the largest session fits in one request. Texts are measured in code points. */
export const CONDUCT_LIMITS = {
  sessionsPerRequest: 200,
  findings: 50,
  turns: 300,
  callsPerTurn: 5,
  problems: 20,
  session: 256,
  tool: 64,
  headline: 120,
  excerpt: 600,
  reason: 300,
  path: 300,
} as const;

const RULE_NAMES = Object.keys(VIOLATIONS) as ConductRule[];

const rule = z.enum(RULE_NAMES, { error: `must be one of ${RULE_NAMES.join(", ")}` });
const count = z.int().min(0).max(100_000_000);
const home = z.string().min(1).max(1024).describe("The profile's folder, as it was reported.");
const text = (codePoints: number): z.ZodString => z.string().max(2 * codePoints);

const outlineTurnSchema = z.object({
  turn: count,
  role: z.enum(["user", "assistant", "tool", "system"]),
  tools: z.array(text(CONDUCT_LIMITS.tool)).max(CONDUCT_LIMITS.callsPerTurn),
  calls: count.describe("How many calls it made, of which `tools` names the first."),
});
export type OutlineTurn = z.output<typeof outlineTurnSchema>;

const excerptSchema = z.object({
  turn: count,
  text: text(CONDUCT_LIMITS.excerpt),
  headlines: z.array(text(CONDUCT_LIMITS.headline)).max(CONDUCT_LIMITS.callsPerTurn),
});
export type Excerpt = z.output<typeof excerptSchema>;

const auditedSessionSchema = z.object({
  session: text(CONDUCT_LIMITS.session).min(1),
  revision: z.string().regex(/^[\w-]{1,64}$/, "must be up to 64 letters and digits"),
  activeAt: z.iso.datetime().describe("Its last message, or its start if that is not known."),
  turns: count,
  counts: z.partialRecord(rule, count).describe("All its findings, of which `findings` has the latest."),
  findings: z
    .array(z.object({ rule, turn: count, reason: text(CONDUCT_LIMITS.reason) }))
    .max(CONDUCT_LIMITS.findings),
  outline: z.array(outlineTurnSchema).max(CONDUCT_LIMITS.turns).describe("The turns around the findings."),
  excerpts: z
    .array(excerptSchema)
    .max(CONDUCT_LIMITS.turns)
    .optional()
    .describe("Kept only if the feed was opened with `conversations`."),
});
export type AuditedSession = z.output<typeof auditedSessionSchema>;

const problemSchema = z.object({ path: text(CONDUCT_LIMITS.path), reason: text(CONDUCT_LIMITS.reason) });
export type HistoryProblem = z.output<typeof problemSchema>;

export const openFeedSchema = z.object({
  home,
  conversations: z.boolean().describe("False drops all the conversation text that was sent before."),
});

export const knownSessionsSchema = z.object({
  sessions: z.array(z.object({ session: z.string(), revision: z.string() })),
});
export type KnownSessions = z.output<typeof knownSessionsSchema>;

export const feedSchema = z.object({
  home,
  sessions: z.array(auditedSessionSchema).max(CONDUCT_LIMITS.sessionsPerRequest).default([]),
  problems: z
    .array(problemSchema)
    .max(CONDUCT_LIMITS.problems)
    .optional()
    .describe("Sent when an audit ends: all that it could not read."),
});

export const conductFilterSchema = z.strictObject(
  {
    from: z.string().optional(),
    to: z.string().optional(),
    agent: eventFilterSchema.shape.agent,
    rule: rule.optional(),
    cursor: eventFilterSchema.shape.cursor,
  },
  {
    error: ({ code }) =>
      code === "unrecognized_keys" ? "The filters are from, to, agent and rule" : undefined,
  },
);
