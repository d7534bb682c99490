import type { Job } from "@/lib/jobs/scheduler";
import { storeUnclassified } from "./unclassified";

export const POLICY_JOBS: Job[] = (["tool", "program"] as const).map((kind) => ({
  doing: `Storing the ${kind}s that no rule knows`,
  everyMs: 2000,
  work: () => storeUnclassified(kind),
}));
