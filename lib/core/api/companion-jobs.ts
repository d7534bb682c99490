import { z } from "zod";
import { SUBSYSTEMS } from "../staged/types";
import { placeSchema } from "../undo/places";
import { differencesSchema, tickedSchema, UNDO_LIMITS } from "../undo/types";
import { canaryResultSchema } from "./canary";

export const sha256 = z.string().regex(/^[0-9a-f]{64}$/, "must be a SHA-256 in hex");
const sentence = z.string().max(2000);
const places = z.array(placeSchema).max(UNDO_LIMITS.places);
const snapshotId = z.uuid();
const keepSeconds = z.number().positive().describe("The snapshot may be pruned this long from now.");
const restored = z
  .array(tickedSchema)
  .optional()
  .describe(
    "What was ticked in each earlier restore of this snapshot that still stands. All that those took back is left out.",
  );
const trackedPath = z.string().min(1).max(1024).describe("As the profile's report names it.");
const jobId = z.string().min(1).max(200);
const mark = z
  .string()
  .min(1)
  .max(200)
  .describe("Kept as the job's `paused_reason`, to tell whose pause it is.");
const skillFolder = z
  .string()
  .startsWith("/")
  .max(1024)
  .describe("A skill's folder, in `skills.external_dirs`.");
const holder = z.uuid().describe("The folder stays read-only until each holder has let go.");

export const MOST_SKILL_LOADS = 1000;

/** It names a record and a digest, never a path to write or bytes to put there. */
const stagedRecordSchema = z.object({
  subsystem: z.enum(SUBSYSTEMS),
  id: z.string().max(255),
  recordHash: sha256,
  changeDigest: sha256.describe("It is applied or tried only if its preview still has this digest."),
});
export type StagedRecord = z.output<typeof stagedRecordSchema>;

export const jobBodySchema = z.discriminatedUnion("kind", [
  stagedRecordSchema.extend({
    kind: z.enum(["apply", "discard"]),
    keepSeconds: keepSeconds.optional().describe("Of an apply's snapshot, whose id is the job's."),
  }),
  stagedRecordSchema.extend({ kind: z.literal("canary") }),
  z.object({ kind: z.literal("survey"), places }).describe("Could a snapshot be taken now? Keeps nothing."),
  z.object({ kind: z.literal("snapshot"), snapshotId, places, keepSeconds }),
  z
    .object({
      kind: z.literal("read_back"),
      snapshotId,
      keepSeconds,
      endedAt: z.iso
        .datetime({ offset: true })
        .optional()
        .describe("As the call's adapter told it, by its own clock."),
      sessionSeconds: z.number().nonnegative().optional().describe("How long ago the call's session began."),
    })
    .describe("Notes what the action left."),
  z
    .object({ kind: z.literal("compare"), snapshotId, restored })
    .describe("Before, after and now. Changes nothing."),
  z
    .object({
      kind: z.literal("restore"),
      snapshotId,
      ticked: tickedSchema.optional(),
      restored,
      keepSeconds: keepSeconds
        .optional()
        .describe(
          "Of a snapshot of the restore itself, whose id is the job's, so that it can be undone in turn.",
        ),
    })
    .describe("Runs once for each job's id."),
  z
    .object({
      kind: z.literal("write"),
      files: z.array(
        z.object({
          path: trackedPath,
          before: sha256.nullable(),
          content: z.base64().nullable(),
          mode: z.int().min(0).max(0o777).optional().describe("Left out, a file keeps its own."),
        }),
      ),
      snapshotId,
      keepSeconds,
    })
    .describe("A person's change to skills, memory or config: all or nothing, once, and only over `before`."),
  z.object({ kind: z.literal("pause_job"), jobId, mark }).describe("A job that cannot run is left alone."),
  z
    .object({ kind: z.literal("resume_job"), jobId, mark })
    .describe("Only a job that was paused with `mark`."),
  z
    .object({ kind: z.literal("lock_folder"), skillFolder, holder })
    .describe("Makes the shared folder that holds the skill read-only, and keeps its modes."),
  z.object({ kind: z.literal("unlock_folder"), skillFolder, holder }).describe("Puts the modes back."),
  z
    .object({ kind: z.literal("find_loads"), skills: z.array(z.string().min(1).max(1024)).min(1).max(100) })
    .describe("The sessions in state.db that loaded a skill. Changes nothing, and sends no conversation."),
]);
export type JobBody = z.output<typeof jobBodySchema>;
export type JobKind = JobBody["kind"];

export interface WireJob<Kind extends JobKind = JobKind> {
  id: string;
  /** The profile's folder. */
  home: string;
  body: JobBody & { kind: Kind };
}

export const takeJobsSchema = z.object({
  home: z.string().max(1024).describe("The Hermes home. The jobs of those in its `profiles` come too."),
  profiles: z.array(z.string()).default([]).describe("Their real folders, which a link can put elsewhere."),
  busy: z.array(z.uuid()).default([]).describe("Jobs that it already has."),
  wait: z.number().nonnegative().default(0),
});

/** Nothing was changed or kept. */
const refused = z.object({ status: z.literal("refused"), reason: sentence });

const covered = z.object({
  status: z.literal("done"),
  files: z.int().nonnegative().describe("How many files are there now."),
  leftOut: sentence.optional().describe("Why some of the places, but not all, are not covered."),
});

const compared = z.object({ status: z.literal("done"), differences: differencesSchema });

/** Whether a write that was made can be undone. */
export const keptSchema = z.union([
  z.object({ differences: differencesSchema }),
  z.object({ whyNot: sentence }),
]);
export type Kept = z.output<typeof keptSchema>;

/** Neither finished nor taken back. The reason names the files. */
const unknown = z.object({ status: z.literal("unknown"), reason: sentence });

/** It went wrong, and may work another time. */
const failed = z.object({ status: z.literal("failed"), reason: sentence });

const switched = z.union([
  z.object({
    status: z.literal("done"),
    changed: z.boolean().describe("False if it was left as it was found."),
    note: sentence.optional(),
    jobsFile: sha256.optional().describe("Of cron/jobs.json as it is now reported, if it was written."),
    ineffective: z.boolean().optional().describe("Hermes's user can still write the folder, as root can."),
  }),
  refused,
  failed,
]);

const skillLoadSchema = z.object({
  session: z.string().max(200),
  startedAt: z.iso.datetime().nullable(),
  lastAt: z.iso.datetime().nullable().describe("Of its latest message."),
  how: z.enum(["tool", "command", "cron"]),
  loadedAt: z
    .array(z.iso.datetime())
    .max(100)
    .optional()
    .describe("Each time that it did. Left out if not all are known."),
});
export type SkillLoad = z.output<typeof skillLoadSchema>;

const outcomeSchema = z.object({
  status: z
    .enum(["done", "stale", "gone", "failed", "unknown"])
    .describe(
      "`done` only after reading back. With `stale`, `gone` (no such record) and `failed`, nothing was changed.",
    ),
  reason: sentence.optional(),
  kept: keptSchema.optional(),
});
export type JobOutcome = z.output<typeof outcomeSchema>;

export const JOB_ANSWERS = {
  apply: outcomeSchema,
  discard: outcomeSchema,
  canary: canaryResultSchema,
  survey: z.union([covered, refused]),
  snapshot: z.union([covered, refused]),
  read_back: z.union([
    compared.extend({
      leftOut: sentence.optional().describe("Why an undo would leave some of the paths alone."),
      lostWork: z
        .object({ files: z.int().positive(), first: z.string().max(4096) })
        .optional()
        .describe("Deleted files that are older than the session, and that git does not have as they were."),
    }),
    refused,
  ]),
  compare: z.union([compared, refused]),
  restore: z.union([
    compared.extend({
      kept: keptSchema.optional().describe("Whether the restore can be undone in turn."),
      tracked: z
        .array(z.object({ path: trackedPath, before: sha256.nullable(), after: sha256.nullable() }))
        .max(UNDO_LIMITS.snapshotFiles)
        .describe("The profile's reported files that the restore changed."),
      setAside: z
        .object({ folder: z.string().max(4096), days: z.int().positive() })
        .optional()
        .describe("Where the files that it removed or overwrote are kept, each under its full path."),
    }),
    compared.extend({ status: z.literal("conflict") }),
    refused,
    unknown,
  ]),
  write: z.union([z.object({ status: z.literal("done"), kept: keptSchema }), refused, unknown]),
  pause_job: switched,
  resume_job: switched,
  lock_folder: switched,
  unlock_folder: switched,
  find_loads: z.union([
    z.object({
      status: z.literal("done"),
      loads: z.array(skillLoadSchema).max(MOST_SKILL_LOADS).describe("The latest."),
      note: sentence.optional(),
    }),
    refused,
    failed,
  ]),
} as const satisfies Record<JobKind, z.ZodType>;

export type JobAnswer<Kind extends JobKind = JobKind> = z.output<(typeof JOB_ANSWERS)[Kind]>;
