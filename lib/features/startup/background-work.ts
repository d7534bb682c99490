import { setTimeout as sleep } from "node:timers/promises";
import { repeat, type Job } from "@/lib/jobs/scheduler";
import { pruneContents } from "@/lib/services/contents";
import { closeDb } from "@/lib/services/db/client";
import { keepUpEmbeddedDatabase } from "@/lib/services/db/embedded-upkeep";
import { keepListening } from "@/lib/services/db/signals";
import { stopping } from "@/lib/services/stopping";
import { startTelemetry } from "@/lib/services/telemetry/start";
import { forgetOldWrites } from "../gate/evidence/written-files";
import { sweep } from "../gate/sweep";
import { checkRecovery } from "../monitoring/health";
import * as featureJobs from "./jobs";

const JOBS: Job[] = [
  { doing: "Checking deadlines", everyMs: 1000, work: sweep },
  { doing: "Forgetting what sessions wrote", everyMs: 60_000, work: forgetOldWrites },
  { doing: "Pruning file contents", everyMs: 15 * 60_000, work: pruneContents },
  { doing: "Checking that the database can store again", everyMs: 2000, work: checkRecovery },
  { doing: "Keeping up the embedded database", everyMs: 3000, work: keepUpEmbeddedDatabase },
  ...Object.values(featureJobs).flat(),
];
const LAST_ANSWERS_MS = 250;

/** Starts what this replica does between requests, and returns its shutdown. */
export async function startBackgroundWork(): Promise<() => Promise<void>> {
  const flush = await startTelemetry(JOBS.map(({ doing }) => doing));
  const { signal } = stopping();
  const work = [keepListening(signal), ...JOBS.map((job) => repeat(job, signal))];
  return async () => {
    stopping().abort();
    await Promise.all([...work, sleep(LAST_ANSWERS_MS)]);
    await Promise.all([closeDb(), flush()]);
  };
}
