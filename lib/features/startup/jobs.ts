import { setTimeout as sleep } from "node:timers/promises";
import { repeat, type Job } from "@/lib/jobs/scheduler";
import { pruneContents } from "@/lib/services/contents";
import { closeDb } from "@/lib/services/db/client";
import { keepUpEmbeddedDatabase } from "@/lib/services/db/embedded-upkeep";
import { keepListening } from "@/lib/services/db/signals";
import { stopping } from "@/lib/services/stopping";
import { startTelemetry } from "@/lib/services/telemetry/start";
import { AUDIT_JOBS } from "../audit/jobs";
import { CHANNELS_JOBS } from "../channels/jobs";
import { DISPATCH_JOBS } from "../dispatch/jobs";
import { GAPS_JOBS } from "../gaps/jobs";
import { sweep } from "../gate/sweep";
import { INCIDENTS_JOBS } from "../incidents/jobs";
import { MIRROR_JOBS } from "../mirror/jobs";
import { checkRecovery } from "../monitoring/health";
import { OBSERVE_JOBS } from "../observe/jobs";
import { RETENTION_JOBS } from "../retention/jobs";
import { TRIALS_JOBS } from "../trials/jobs";
import { UNDO_JOBS } from "../undo/jobs";

const JOBS: Job[] = [
  { doing: "Checking deadlines", everyMs: 1000, work: sweep },
  { doing: "Pruning file contents", everyMs: 15 * 60_000, work: pruneContents },
  { doing: "Checking that the database can store again", everyMs: 2000, work: checkRecovery },
  { doing: "Keeping up the embedded database", everyMs: 3000, work: keepUpEmbeddedDatabase },
  ...AUDIT_JOBS,
  ...CHANNELS_JOBS,
  ...DISPATCH_JOBS,
  ...GAPS_JOBS,
  ...OBSERVE_JOBS,
  ...UNDO_JOBS,
  ...RETENTION_JOBS,
  ...MIRROR_JOBS,
  ...INCIDENTS_JOBS,
  ...TRIALS_JOBS,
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
