import { z } from "zod";

export const STEP_KINDS = [
  "block_loading",
  "write_gate",
  "disable_skill",
  "pause_job",
  "lock_folder",
  "find_loads",
  "roll_back",
] as const;
export type StepKind = (typeof STEP_KINDS)[number];

const EFFECTS = ["credential", "message", "sent", "push", "install", "lasting", "ran"] as const;
export type Effect = (typeof EFFECTS)[number];

const time = z.iso.datetime();
const text = z.string().nullable();
const digest = text.describe(
  "Keyed with the console's secret, so that masked text cannot be guessed from it.",
);

export const incidentSchema = z.object({
  id: z.uuid(),
  skill: z.string(),
  since: time.describe(
    "From when the skill counts as bad: when it was last known to be good, or 1970 if it never was.",
  ),
  openedAt: time,
  openedBy: z.string(),
  closedAt: time.nullable(),
  closedBy: text,
  cause: text,
});
export type WireIncident = z.output<typeof incidentSchema>;

export const stepSchema = z.object({
  id: z.uuid(),
  kind: z.enum(STEP_KINDS),
  lifts: z.boolean().describe("It takes a step of the quarantine back."),
  title: z.string(),
  agent: text,
  status: z.enum(["waiting", "done", "left", "failed", "manual"]),
  note: text,
  actionId: z.uuid().nullable(),
  at: time,
});
export type WireStep = z.output<typeof stepSchema>;

export const canarySchema = z.object({
  passed: z.boolean(),
  summary: z.string(),
  trialId: z.uuid().nullable().describe("Null if a person typed the result in."),
});
export type Canary = z.output<typeof canarySchema>;

const callSchema = z.object({
  id: z.uuid(),
  at: time,
  headline: z.string(),
  state: z.string(),
  partlyUndone: z.boolean().optional(),
});
export type SeenCall = z.output<typeof callSchema>;

const changeSchema = z.object({
  id: z.uuid(),
  at: time.describe("When the console learnt of it."),
  notBefore: time.nullish().describe("When its files were last known to be as before, if anything says."),
  comparison: z
    .enum(["awaited", "same", "partly"])
    .nullish()
    .describe("How its content compares with what its call asked for, if it was compared."),
  agent: z.string(),
  source: z.enum(["baseline", "approved", "released_call", "ledger", "outside", "console", "undo"]),
  actionId: z.uuid().nullable(),
  approver: text,
  ledgerActor: text,
  firstBad: z.boolean(),
  session: text,
  likelyCall: callSchema
    .nullable()
    .describe("For a change from outside: a call that wrote there just before."),
  hadRead: z.array(callSchema).describe("The session's latest reads before the change."),
  files: z.array(
    z.object({ id: z.uuid(), path: z.string(), change: z.enum(["added", "changed", "deleted"]) }),
  ),
});
export type SkillChange = z.output<typeof changeSchema>;

const sessionSchema = z.object({
  agent: z.string(),
  session: text,
  how: z.enum(["tool", "files", "command", "cron", "reported"]),
  loadedAt: time.nullable().describe("Null if only the session's history says that it did."),
  lastSeenAt: time,
  live: z.boolean(),
  subagents: z.array(z.string()).optional().describe("Their sessions, at every depth."),
  calls: z
    .array(callSchema.extend({ effect: z.enum(EFFECTS), subagent: z.string().optional() }))
    .describe("What ran afterwards, but for reads."),
});
export type AffectedSession = z.output<typeof sessionSchema>;

const assessmentSchema = z.object({
  changes: z.array(changeSchema),
  sessions: z.array(sessionSchema),
  limits: z
    .array(z.string())
    .describe("Why the lists may be short. While there is one, an empty list clears nothing."),
});
export type IncidentAssessment = z.output<typeof assessmentSchema>;

export const incidentRecordSchema = z.object({
  format: z.literal("countersign-incident"),
  version: z.literal(1),
  exportedAt: time,
  incident: incidentSchema.extend({ canary: canarySchema.nullable() }),
  evidence: z.array(z.object({ agent: z.string(), path: z.string(), digest })),
  steps: z.array(stepSchema),
  ...assessmentSchema.shape,
  diffs: z.array(
    z.object({
      id: z.uuid().describe("Of a file in `changes`."),
      before: digest,
      after: digest,
      lines: z.array(z.string()).describe("Masked."),
      whole: z.boolean(),
    }),
  ),
  events: z.array(z.object({ id: z.uuid(), type: z.string(), at: time })).describe("In the audit log."),
});
export type IncidentRecord = z.output<typeof incidentRecordSchema>;
