import { z } from "zod";
import { GRANT_CONTEXTS, SCRIPT_CHOICES } from "../grants/scope";

export const GRANT_LIMITS = { minutes: 90 * 24 * 60, patterns: 10, entries: 20, sessionHours: 8 } as const;

const text = (most: number): z.ZodString =>
  z.string().trim().max(most, `can have at most ${most} characters`);
const list = (entry: z.ZodString): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(entry).max(GRANT_LIMITS.entries, `can have at most ${GRANT_LIMITS.entries} entries`).default([]);

/** Strict, because a misspelt limit would otherwise make a wider grant than was meant. */
export const grantRequestSchema = z.strictObject({
  name: text(120).optional().describe("Shown on each receipt. The pattern or the tool, if left out."),
  reason: text(1000).default(""),
  pattern: text(2000).nullish().describe("Shell commands, one a line. Give this or `tool`."),
  tool: text(256).nullish().describe("A tool's name, or a glob over names."),
  paths: list(text(1024)).describe("Absolute files or folders that the call must stay inside."),
  hosts: list(text(253)).describe("The only hosts it may contact: `api.example.com` or `*.example.com`."),
  scripts: z
    .enum(SCRIPT_CHOICES)
    .default("reviewed")
    .describe(
      "Whether a script that the pattern runs must have content that a person reviewed, or may have any.",
    ),
  reviewedIn: z
    .array(z.uuid())
    .max(100)
    .optional()
    .describe("The past calls whose scripts you reviewed. If left out, the latest call of each script."),
  agentId: z.uuid().nullable().describe("Null for every agent."),
  session: text(256).min(1, "must not be empty").nullish(),
  contexts: z.array(z.enum(GRANT_CONTEXTS)).min(1, "choose at least one").default(["interactive"]),
  subagents: z.boolean({ error: "say whether it reaches subagents" }),
  minutes: z
    .int({ error: "say in whole minutes how long it lasts" })
    .min(1, "must be at least 1")
    .max(GRANT_LIMITS.minutes, "a grant lasts at most 90 days"),
  maxUses: z.int32({ error: "must be a whole number" }).min(1, "must be at least 1").nullish(),
});
export type GrantRequest = z.input<typeof grantRequestSchema>;

export const sessionGrantRequestSchema = z.strictObject({
  actionId: z.string().max(64).describe("A call that a person approved."),
});

export const grantSchema = z.object({
  id: z.uuid(),
  name: z.string(),
  reason: z.string(),
  status: z.enum(["live", "expired", "used_up", "revoked"]),
  scope: z.string().describe("Its limits in words."),
  kind: z
    .string()
    .nullable()
    .describe("`install` or `write`, if an approval allowed that kind for its session."),
  tool: z.string(),
  pattern: z.string().nullable(),
  paths: z.array(z.string()),
  hosts: z.array(z.string()),
  scripts: z
    .string()
    .nullable()
    .describe("`reviewed` or `any`. Null if it was made before scripts were read."),
  agentId: z.uuid().nullable(),
  agent: z.string().nullable(),
  session: z.string().nullable(),
  contexts: z.array(z.string()),
  subagents: z.boolean(),
  sourceId: z
    .uuid()
    .nullable()
    .describe("The approved action that it came from. With no `kind`, it allows only a repeat of that."),
  expiresAt: z.iso.datetime(),
  maxUses: z.int().nullable(),
  uses: z.int(),
  lastUsedAt: z.iso.datetime().nullable(),
  createdAt: z.iso.datetime(),
  createdBy: z.string(),
  revokedBy: z.string().nullable(),
});
export type WireGrant = z.output<typeof grantSchema>;

const callGroupSchema = z.object({
  id: z.uuid().describe("The latest of these calls."),
  display: z.string(),
  agent: z.string(),
  calls: z.int(),
  destructive: z.boolean(),
  rejected: z.boolean().describe("A person rejected at least one of them."),
});
export type CallGroup = z.output<typeof callGroupSchema>;

export const grantPreviewSchema = z.object({
  scope: z.string(),
  wildcards: z.array(z.string()).describe("What each wildcard takes, in words."),
  warnings: z.array(z.string()),
  examined: z.int(),
  alreadyAllowed: z.int().describe("Covered calls that need no person as things are."),
  newlyAllowed: z.int(),
  examples: z.array(callGroupSchema).describe("Of the newly allowed calls, the worst first."),
  alsoCovered: z
    .array(callGroupSchema)
    .describe("Changes that it covers and that need no person as things are."),
  reviewed: z
    .array(z.object({ id: z.uuid(), scripts: z.array(z.string()) }))
    .describe("The calls whose scripts would count as reviewed, as they were then."),
  narrower: z.array(z.string()).describe("Patterns that leave out the destructive and rejected calls."),
});
export type GrantPreview = z.output<typeof grantPreviewSchema>;

export const suggestionSchema = grantSchema
  .pick({ tool: true, pattern: true, paths: true, hosts: true, contexts: true, subagents: true, scope: true })
  .extend({
    agentId: z.uuid(),
    agent: z.string(),
    calls: z.int(),
    lastAt: z.iso.datetime(),
    destructive: z.boolean(),
    examples: z.array(callGroupSchema),
  });
export type Suggestion = z.output<typeof suggestionSchema>;
