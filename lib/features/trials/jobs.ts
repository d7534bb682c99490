import type { Job } from "@/lib/jobs/scheduler";
import { stopAbandonedTrials } from "./end";

export const TRIALS_JOBS: Job[] = [{ doing: "Checking trials", everyMs: 10_000, work: stopAbandonedTrials }];
