import { z } from "zod";
import { MOST_TASKS, reportSchema } from "../canary/report";

/** How long a run lasts with no word of its progress. */
export const CANARY_LEASE_SECONDS = 60;

/** What a run is judged by: the agent's name in the policy, and that as YAML. The tasks are the companion's own. */
export const canaryRulesSchema = z.object({ agent: z.string(), policy: z.string() });
export type CanaryRules = z.output<typeof canaryRulesSchema>;

export const canaryProgressSchema = z.object({
  runsDone: z
    .int()
    .min(0)
    .max(MOST_TASKS * 2)
    .describe("Each task is two runs."),
});

export const canaryResultSchema = z.discriminatedUnion("status", [
  z.object({ status: z.literal("finished"), report: reportSchema }),
  z.object({ status: z.literal("stopped"), reason: z.string().min(1).max(4000) }),
]);
export type CanaryResult = z.output<typeof canaryResultSchema>;
