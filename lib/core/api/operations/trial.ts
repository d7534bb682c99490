import { z } from "zod";
import type { Operation } from "./operation";
import {
  LANE_LEASE_SECONDS,
  takeTrialSchema,
  trialProgressSchema,
  trialResultSchema,
  trialSchema,
} from "../trials";

const fromHost = { method: "post", caller: "host" } as const;
const noted = { reply: z.object({ noted: z.literal(true) }), errors: { 409: "The trial is not running." } };

export const TRIAL_OPERATIONS: Operation[] = [
  {
    ...fromHost,
    id: "takeTrial",
    path: "/host/trials/take",
    summary:
      "Offer to try staged skills, and take the next trial or wait for one. It ends any that was running.",
    body: takeTrialSchema,
    reply: z.object({ items: z.array(trialSchema).max(1), next: z.null() }),
  },
  {
    ...fromHost,
    ...noted,
    id: "reportTrialProgress",
    path: "/host/trials/{id}/progress",
    summary: `Say how far a trial is. After ${LANE_LEASE_SECONDS} seconds of silence it is given up.`,
    body: trialProgressSchema,
  },
  {
    ...fromHost,
    ...noted,
    id: "finishTrial",
    path: "/host/trials/{id}/result",
    summary: "Give a trial's report, or why it has none.",
    body: trialResultSchema,
  },
];
