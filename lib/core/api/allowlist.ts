import { z } from "zod";
import { CALL_CONTEXTS, SEVERITIES } from "../risk/types";

const ENTRY_KINDS = ["exact", "glob", "rule_key"] as const;
export type EntryKind = (typeof ENTRY_KINDS)[number];

export const ALLOWLIST_LIMITS = {
  /** Of each list in one profile. */
  items: 1000,
  replacements: 20,
  testedCharacters: 20_000,
  /** An agent's latest terminal calls, from which examples and last use come. */
  recentCalls: 2000,
};

export const allowlistEntrySchema = z.object({
  id: z.uuid(),
  entry: z.string().describe("Masked."),
  kind: z.enum(ENTRY_KINDS),
  severity: z.enum(SEVERITIES),
  reason: z.string(),
  examples: z.array(z.string()).describe("Made-up commands that it lets through."),
  cron: z.boolean().describe("Whether a scheduled job gets it."),
  profileId: z.uuid(),
  agent: z.object({ id: z.uuid(), name: z.string() }),
  status: z.enum(["unreviewed", "kept", "overdue", "returned", "revoking", "revoked", "gone"]),
  firstSeenAt: z.iso.datetime(),
  kept: z
    .object({ owner: z.string(), reason: z.string(), by: z.string(), reviewOn: z.iso.date() })
    .nullable(),
  changeId: z.uuid().nullable().describe("The action that last revoked or narrowed it."),
});
export type WireAllowlistEntry = z.output<typeof allowlistEntrySchema>;

const words = (most: number): z.ZodString => z.string().trim().min(1, "must not be empty").max(most);

export const keepSchema = z.object({
  owner: words(120),
  reason: words(1000),
  reviewOn: z.iso.date("must be a date, such as 2030-01-31"),
});

export const narrowSchema = z.object({
  to: z
    .array(words(1000))
    .min(1, "needs at least one entry")
    .max(ALLOWLIST_LIMITS.replacements)
    .describe("Exact or glob entries, each within the old one."),
});

export const commandTestSchema = z.object({
  command: z
    .string()
    .max(ALLOWLIST_LIMITS.testedCharacters, "is over the tester's limit of 20,000 characters")
    .refine((command) => command.trim() !== "", "must not be empty"),
  context: z.enum(CALL_CONTEXTS),
  profileId: z.uuid().optional(),
  cwd: z
    .string()
    .trim()
    .max(1024)
    .regex(/^(?:\/|$)/, "must be an absolute path")
    .optional(),
});
