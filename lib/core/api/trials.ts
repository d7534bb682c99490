import { z } from "zod";
import { MOST_TASKS, reportSchema } from "../canary/report";

/** A companion renews it with each poll and each report of progress. */
export const LANE_LEASE_SECONDS = 60;

export const takeTrialSchema = z.object({
  home: z
    .string()
    .max(1024)
    .regex(/^[^\0]+$/)
    .describe("The Hermes home. Its profiles' trials come too."),
  taskCount: z.int().min(1).max(MOST_TASKS),
  wait: z.number().nonnegative().default(0),
});

/** It names a record and the rules to judge by. The tasks are the host's own. */
export const trialSchema = z.object({
  id: z.uuid(),
  home: z.string().describe("The profile's folder."),
  recordId: z.string(),
  changeDigest: z.string().describe("Of the record and of each file's before and after, as reviewed."),
  agent: z.string().describe("Its name in the policy."),
  policy: z.string().describe("As YAML."),
});
export type WireTrial = z.output<typeof trialSchema>;

export const trialProgressSchema = z.object({
  runsDone: z
    .int()
    .min(0)
    .max(MOST_TASKS * 2)
    .describe("Each task is two runs."),
});

export const trialResultSchema = z.discriminatedUnion("status", [
  z.object({ status: z.literal("finished"), report: reportSchema }),
  z.object({ status: z.literal("stopped"), reason: z.string().min(1).max(4000) }),
]);
export type TrialResult = z.output<typeof trialResultSchema>;
