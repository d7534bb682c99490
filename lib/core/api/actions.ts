import { z } from "zod";
import { failureSchema, gatheredSchema } from "../evidence/sent";
import { BASES } from "../gate/basis";
import { ACTION_KINDS, DECIDER_KINDS, STATES, VERDICTS } from "../gate/lifecycle";
import { GRANT_KINDS } from "../grants/scope";
import { isRecord } from "../json/values";
import { LIMITS } from "../limits";
import { CALL_CONTEXTS, SEVERITIES, type ToolArgs } from "../risk/types";
import { tickedSchema, UNDO_EXTENTS } from "../undo/types";

/** Adapters in other languages send null for a value they do not have. */
function omittable<T extends z.ZodType>(
  schema: T,
): z.ZodType<z.output<T> | undefined, z.input<T> | null | undefined> {
  return schema
    .nullish()
    .transform((value) => value ?? undefined)
    .optional();
}

// z.record would copy the object and drop a "__proto__" key, which the digest must cover.
const toolArgs = z
  .custom<ToolArgs>(isRecord, { error: "expected an object" })
  .meta({ type: "object", description: "The tool's arguments, exactly as they will run." });

const tool = z.string().min(1).max(256);
const identifier = z.string().max(256);
const path = z.string().max(4096);

const conductState = z.string().max(32_768).describe("Opaque. It holds no text of the conversation.");

const conversationSchema = z.object({
  state: omittable(conductState.describe("From the last answer. Leave it out at a conversation's start.")),
  messages: z
    .array(z.record(z.string(), z.unknown()))
    .max(1000)
    .describe("Those since `state`, in OpenAI's or Anthropic's shape. Each reply comes with its results."),
});
export type Conversation = z.output<typeof conversationSchema>;

/** The conversation around one call. */
const callConversationSchema = conversationSchema.extend({
  reply: z.string().describe("The text of the reply that makes this call, which is not yet in `messages`."),
});

export const conductReportSchema = z.object({
  session: identifier,
  moment: z
    .enum(["turn", "compaction", "end"])
    .describe("`compaction` and `end` put unverified background work on the record."),
  conversation: conversationSchema,
});

export const conductWantedSchema = z.object({
  wanted: z.boolean().describe("False while every live gate is off. Send no conversation then."),
});

export const conductAnswerSchema = conductWantedSchema.extend({
  state: conductState
    .optional()
    .describe("Takes the place of the messages sent. Absent if they were not read."),
  warning: z.string().optional().describe("Pass it to the model."),
});
export type ConductAnswer = z.output<typeof conductAnswerSchema>;

const interpreterSchema = z.object({
  earlier: z
    .array(z.string())
    .max(1000)
    .refine((scripts) => scripts.join("\n").length <= LIMITS.earlierScripts, {
      error: `expected at most ${LIMITS.earlierScripts} characters in all`,
    })
    .default([])
    .describe("The latest scripts whose variables it still has, oldest first. They are not stored."),
  gatesToolCalls: z
    .boolean()
    .default(false)
    .describe("Each call that the script makes to `hermes_tools` will be proposed by itself."),
});

export const proposalSchema = z.object({
  tool: tool.describe("A shell command is the tool `terminal` with `{command}`."),
  args: toolArgs,
  session: omittable(identifier),
  parentSession: omittable(
    identifier.describe("Marks a subagent's call: its parent's session, or empty if that is not known."),
  ),
  callId: omittable(identifier),
  cwd: omittable(path.describe("Where the call's relative paths really resolve.")),
  home: omittable(path.describe("The home of the agent's OS user.")),
  agentHome: omittable(path.describe("The profile's folder.")),
  companionFolder: omittable(
    path.describe("The companion's folder, if it is not `~/.countersign-companion`."),
  ),
  backend: omittable(identifier.describe("Where commands run: `local`, `docker`, …")),
  context: omittable(z.enum(CALL_CONTEXTS)),
  holdSeconds: omittable(z.number().positive().describe("The longest the adapter can wait.")),
  interpreter: omittable(interpreterSchema.describe("Where an `execute_code` script runs.")),
  endUnseen: omittable(
    z.boolean().describe("The adapter will not learn when the call ends, so no undo is promised."),
  ),
  willStage: omittable(
    z.boolean().describe("The agent will park this skill or memory write for review, not make it."),
  ),
  companionDown: omittable(
    z.boolean().describe("The adapter could not start its companion, so no snapshot is waited for."),
  ),
});
export type Proposal = z.output<typeof proposalSchema>;

const evidenceFields = {
  evidence: omittable(
    gatheredSchema.describe(
      "What the companion found on the agent's disk, by topic, as [question, answer] pairs. Without it the call is judged by its text, and by what its session wrote.",
    ),
  ),
  evidenceFailed: omittable(
    failureSchema.describe(
      "Why a companion that should have looked did not. A change that needed it is held.",
    ),
  ),
};

/** The conversation and the evidence are kept apart from the proposal, so that they reach no record. */
export const proposalBodySchema = proposalSchema.extend({
  ...evidenceFields,
  conversation: omittable(
    z
      .union([callConversationSchema, z.literal("unread")])
      .catch("unread")
      .describe(
        "For the live gates, which judge no call without it. It is never stored, and may differ in a retry. One that cannot be understood counts as `unread`.",
      ),
  ),
});
export type CallConversation = NonNullable<z.output<typeof proposalBodySchema>["conversation"]>;

export const claimSchema = proposalSchema
  .pick({ tool: true, args: true, cwd: true, backend: true })
  .extend(evidenceFields);
export type Claim = z.output<typeof claimSchema>;

export const outcomeSchema = z.object({
  status: z
    .enum(["ok", "error", "unknown"])
    .describe("`unknown` is for a call that was started, and whose end the caller cannot learn."),
  result: z.unknown().optional(),
  args: omittable(toolArgs),
  ran: z
    .object({ from: z.iso.datetime({ offset: true }), to: z.iso.datetime({ offset: true }) })
    .nullish()
    .describe(
      "When the call started and ended, by the caller's clock. It tells its changes from later ones.",
    ),
});
export type Outcome = z.output<typeof outcomeSchema>;

export const decisionSchema = z
  .object({
    decision: z.enum(["approve", "reject"]),
    nonce: z.string().max(256),
    reason: omittable(z.string().trim().max(1000).describe("Passed to the agent with a rejection.")),
    allowSameKind: omittable(
      z
        .boolean()
        .describe("With an approval, also make the grant that `sameKind` offers. Both happen, or neither."),
    ),
  })
  .refine(({ decision, allowSameKind }) => decision === "approve" || !allowSameKind, {
    path: ["allowSameKind"],
    error: "goes only with an approval",
  });
export type Decision = Omit<z.output<typeof decisionSchema>, "allowSameKind"> & { allowSameKind?: boolean };

export const runEndSchema = z.object({ session: identifier });

export const undoSchema = z.object({ reason: omittable(z.string().trim().max(1000)) });

export const actionUndoSchema = undoSchema.extend({
  ticked: omittable(
    tickedSchema.describe(
      "Of the changes that need a tick, those to take back too: `all`, or their names. A folder stands for all that is in it.",
    ),
  ),
});

export const freezeSchema = z.object({
  reason: omittable(z.string().trim().max(1000)),
  agent: omittable(
    z
      .string()
      .max(256)
      .regex(/^[^\0]*$/)
      .describe("An agent's name or id. Without it, every agent."),
  ),
});

export const findingSchema = z.object({
  rule: z.string(),
  reason: z.string(),
  severity: z.enum(SEVERITIES).optional(),
  span: z.tuple([z.int(), z.int()]).optional().describe("[start, end) in code points of `display`."),
  path: z.string().optional(),
  line: z.int().optional(),
  excerpt: z
    .object({ before: z.array(z.string()), cited: z.array(z.string()), after: z.array(z.string()) })
    .optional()
    .describe(
      "The script's masked lines: `cited` starts at `line`. Only the first finding about a line has it.",
    ),
  via: z
    .array(z.object({ path: z.string(), line: z.int() }))
    .optional()
    .describe("The lines of other files that lead to it, outermost first."),
  turn: z.int().optional(),
});

export const actionSchema = z.object({
  id: z.uuid(),
  kind: z.enum(ACTION_KINDS),
  state: z.enum(STATES).describe("Treat a state you do not know as not released."),
  verdict: z.enum(VERDICTS).describe("Run the call only on `allow`, or after a claim's 200."),
  score: z.int().min(0).max(10),
  findings: z.array(findingSchema),
  display: z.string().describe("The whole call, with secrets masked."),
  expiresAt: z.iso.datetime().nullable().describe("The deadline of the hold; null if never held."),
  undoAsShown: z
    .object({ extent: z.enum(UNDO_EXTENTS), why: z.string().optional(), seconds: z.int().optional() })
    .optional()
    .describe(
      "What was said about undoing it before it ran. Unlike `undo`, it never changes once it is decided.",
    ),
  undoUntil: z.iso.datetime().nullable().describe("The end of the undo window; null if it has none."),
  undo: z
    .object({
      extent: z.enum(UNDO_EXTENTS),
      why: z.string().optional(),
      byTick: z.int().optional().describe("How many of its changes stay until an undo has them `ticked`."),
      onlyByTick: z.boolean().optional().describe("An undo with nothing `ticked` would take back nothing."),
    })
    .optional()
    .describe("How much of it can be undone, and why not all. Absent where nothing changes."),
  reason: z
    .string()
    .nullable()
    .describe("Why it was blocked, rejected, cancelled or expired, or why an undo stopped."),
  headline: z.string(),
  scripts: z.array(z.string()).optional().describe("The files that were read to judge what it would run."),
  tool: z.string(),
  agent: z.string(),
  session: z.string().nullable(),
  createdAt: z.iso.datetime(),
  decidedBy: z.object({ kind: z.enum(DECIDER_KINDS), name: z.string().nullable() }).nullable(),
  basis: z
    .enum(BASES)
    .optional()
    .describe(
      "What a release rests on: a person's `consent`, the policy's `judgement`, or only the `mode`. On `mode`, keep the agent's own prompts.",
    ),
  discrepancy: z
    .string()
    .optional()
    .describe("Set when the agent reported running something that was not released."),
  retryAfter: z.int().optional().describe("Seconds to wait, when a limit blocked the call."),
});
export type WireAction = z.output<typeof actionSchema>;

export const proposedSchema = actionSchema.extend({
  conduct: conductAnswerSchema.optional().describe("Present when a `conversation` was sent."),
});
export type Proposed = z.output<typeof proposedSchema>;

export const approvalSchema = actionSchema.extend({
  nonce: z.string().max(60).describe("Valid once, for this action and this person."),
  fingerprint: z.string().describe("A short form of the nonce, to compare across channels."),
  options: z.array(z.string()).describe("Arguments that `display` leaves out. Show them with it."),
  cwd: z.string().optional(),
  backend: z.string().optional(),
  page: z.string().optional().describe("The site that a browser tool would act on."),
  sameKind: z
    .object({ kind: z.enum(GRANT_KINDS), covers: z.string(), leavesOut: z.string() })
    .optional()
    .describe("The grant that this person may make with their approval, for the rest of the call's session."),
});
export type WireApproval = z.output<typeof approvalSchema>;
