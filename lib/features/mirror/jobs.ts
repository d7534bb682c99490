import type { Job } from "@/lib/jobs/scheduler";
import { MirrorRunner } from "./run";

const runner = new MirrorRunner();

export const MIRROR_JOBS: Job[] = [{ doing: "Mirroring to git", everyMs: 3000, work: () => runner.run() }];
