import type { Job } from "@/lib/jobs/scheduler";
import { stopAbandonedCanaryRuns } from "./end";

export const CANARY_JOBS: Job[] = [
  { doing: "Checking canary runs", everyMs: 10_000, work: stopAbandonedCanaryRuns },
];
