import { z } from "zod";
import { MOST_TASKS } from "../canary/report";
import { hostFactsSchema } from "../hermes/posture/facts";
import { STAGED_LIMITS, STAGED_STATUSES, SUBSYSTEMS, type Preview } from "../staged/types";
import { nameSchema } from "./access";
import { sha256 } from "./companion-jobs";

const path = z.string().min(1).max(1024);
const recordId = z.string().max(255);
const fileChange = z.object({ path, before: sha256.nullable(), after: sha256.nullable() });
const record = z.object({ subsystem: z.enum(SUBSYSTEMS), id: recordId, recordHash: sha256 });

/** All of one profile as it is now. What it leaves out is gone. */
export const profileReportSchema = z.object({
  home: z.string().min(1).max(1024).describe("The profile's folder, which names it on this host."),
  name: nameSchema.describe("For the agent, if this profile is not yet one."),
  agentToken: z
    .string()
    .max(256)
    .optional()
    .describe("The plugin's token, which proves the profile to be that agent."),
  undoOnly: z
    .boolean()
    .optional()
    .describe("Of an agent that is not Hermes. It needs `agentToken`, and no file is taken."),
  writeGates: z
    .object({ skills: z.boolean(), memory: z.boolean() })
    .nullable()
    .describe("Null if the config does not read."),
  problems: z
    .array(z.string().max(1000))
    .max(20)
    .default([])
    .describe("What could not be read or was over a limit."),
  files: z
    .array(
      z.object({
        path,
        sha256,
        mode: z.int().min(0).max(0o777).optional(),
        bytes: z.int().nonnegative().optional(),
        bundled: z.boolean().optional().describe("Hermes's installation ships this very file."),
        ageSeconds: z
          .number()
          .nonnegative()
          .optional()
          .describe("Not used, since anyone can set a file's time."),
      }),
    )
    .max(STAGED_LIMITS.filesPerProfile)
    .nullable()
    .describe(
      "Skills, memory, config and cron. Null if they could not all be listed, which changes nothing.",
    ),
  unkept: z
    .array(z.object({ path, stamp: z.string().max(64).describe("Differs once it has been written to.") }))
    .max(STAGED_LIMITS.filesPerProfile)
    .optional()
    .describe("What the skills hold besides `files`, such as dot files and links."),
  unchangedSecondsAgo: z
    .number()
    .nonnegative()
    .optional()
    .describe("When the files were last found to be as in the last report that the console took."),
  records: z.array(record.extend({ revision: z.string().max(64) })).max(STAGED_LIMITS.recordsPerProfile),
  canaryTasks: z.int().min(1).max(MOST_TASKS).optional().describe("How many, if it offers canary runs."),
  facts: hostFactsSchema
    .optional()
    .describe(
      "What config.yaml does not say: names and hashes, never a secret. Left out, the last ones stand.",
    ),
});
export type ProfileReport = z.output<typeof profileReportSchema>;

export const profileReplySchema = z.object({
  profileId: z.uuid(),
  wantedContents: z.array(sha256),
  wantedPreviews: z.array(record.pick({ subsystem: true, id: true })),
});
export type ProfileReply = z.output<typeof profileReplySchema>;

export const contentsSchema = z.object({ contents: z.array(z.base64()).max(1000) });

const previewSchema = record.extend({
  status: z.enum(STAGED_STATUSES),
  cause: z.string().max(2000).nullable(),
  target: z.string().max(2000),
  headline: z.string().max(2000),
  origin: z.enum(["conversation", "background_review", "unknown"]),
  stagedAt: z.iso.datetime(),
  files: z.array(fileChange).max(STAGED_LIMITS.filesPerRecord),
  dependsOn: z.array(recordId).max(STAGED_LIMITS.relations),
  conflictsWith: z.array(recordId).max(STAGED_LIMITS.relations),
}) satisfies z.ZodType<Preview<string>>;

/** Send the contents that they name first, and each record's own bytes, which history keeps. */
export const previewsSchema = z.object({ previews: z.array(previewSchema).max(100) });

export const ledgerSchema = z.object({
  entries: z
    .array(
      z.object({
        id: z.string().min(1).max(100),
        at: z.iso.datetime().startsWith("2"),
        actor: z.string().max(100),
        session: z.string().max(256).nullable(),
        files: z
          .array(fileChange)
          .max(STAGED_LIMITS.filesPerRecord)
          .describe("Only those that the entry changed."),
      }),
    )
    .max(100),
});
export type LedgerEntry = z.output<typeof ledgerSchema>["entries"][number];

/** Contents that were named and that the console lacks. Previews that need them were not taken. */
export const wantedSchema = z.object({ wantedContents: z.array(sha256) });
export type Wanted = z.output<typeof wantedSchema>;
