import { setTimeout as sleep } from "node:timers/promises";
import { pruneContents } from "@/lib/services/contents";
import { closeDb } from "@/lib/services/db/client";
import { keepListening } from "@/lib/services/db/signals";
import { logFault } from "@/lib/services/log";
import { stopping } from "@/lib/services/stopping";
import { sweep } from "../gate/sweep";

const SWEEP_MS = 1000;
const PRUNE_MS = 15 * 60_000;
const LAST_ANSWERS_MS = 250;

async function repeat(
  doing: string,
  work: () => Promise<void>,
  everyMs: number,
  stop: AbortSignal,
): Promise<void> {
  let failing = false;
  while (!stop.aborted) {
    try {
      await work();
      failing = false;
    } catch (error) {
      // One line for an outage, not one a second.
      if (!failing) logFault(`${doing} failed, and will be tried again`, error);
      failing = true;
    }
    await sleep(everyMs, undefined, { signal: stop }).catch(() => undefined);
  }
}

/** Starts what this replica does between requests, and returns its shutdown. */
export function startBackgroundWork(): () => Promise<void> {
  const { signal } = stopping();
  const work = [
    keepListening(signal),
    repeat("Checking deadlines", sweep, SWEEP_MS, signal),
    repeat("Pruning file contents", pruneContents, PRUNE_MS, signal),
  ];
  return async () => {
    stopping().abort();
    await Promise.all([...work, sleep(LAST_ANSWERS_MS)]);
    await closeDb();
  };
}
