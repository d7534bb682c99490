import { setTimeout as sleep } from "node:timers/promises";
import { pruneContents } from "@/lib/services/contents";
import { closeDb } from "@/lib/services/db/client";
import { keepUpEmbeddedDatabase } from "@/lib/services/db/embedded-upkeep";
import { keepListening, onChange } from "@/lib/services/db/signals";
import { logFault } from "@/lib/services/log";
import { stopping } from "@/lib/services/stopping";
import { tellObservers } from "@/lib/services/telemetry/observers";
import { startTelemetry } from "@/lib/services/telemetry/start";
import { AUDIT_CHORES } from "../audit/chores";
import { CHANNELS_CHORES } from "../channels/chores";
import { DISPATCH_CHORES } from "../dispatch/chores";
import { GAPS_CHORES } from "../gaps/chores";
import { OBSERVE_CHORES } from "../observe/chores";
import { UNDO_CHORES } from "../undo/chores";
import { CONDUCT_CHORES } from "../conduct/chores";
import { TRIALS_CHORES } from "../trials/chores";
import { INCIDENTS_CHORES } from "../incidents/chores";
import { MIRROR_CHORES } from "../mirror/chores";
import { RETENTION_CHORES } from "../retention/chores";
import { sweep } from "../gate/sweep";
import type { Chore } from "./chore";
import { checkRecovery } from "./health";

const CHORES: Chore[] = [
  { doing: "Checking deadlines", everyMs: 1000, work: sweep },
  { doing: "Pruning file contents", everyMs: 15 * 60_000, work: pruneContents },
  { doing: "Checking that the database can store again", everyMs: 2000, work: checkRecovery },
  { doing: "Keeping up the embedded database", everyMs: 3000, work: keepUpEmbeddedDatabase },
  ...AUDIT_CHORES,
  ...CHANNELS_CHORES,
  ...DISPATCH_CHORES,
  ...GAPS_CHORES,
  ...OBSERVE_CHORES,
  ...UNDO_CHORES,
  ...RETENTION_CHORES,
  ...MIRROR_CHORES,
  ...INCIDENTS_CHORES,
  ...TRIALS_CHORES,
  ...CONDUCT_CHORES,
];
const LAST_ANSWERS_MS = 250;

async function repeat({ doing, work, everyMs, wakeOn }: Chore, stop: AbortSignal): Promise<void> {
  let failing = false;
  let pause = new AbortController();
  const wake = (): void => pause.abort();
  const unsubscribe = wakeOn && onChange(wake, wakeOn);
  stop.addEventListener("abort", wake);
  while (!stop.aborted) {
    pause = new AbortController();
    try {
      await work();
      failing = false;
    } catch (error) {
      // One line for an outage, not one a second.
      if (!failing) logFault(`${doing} failed, and will be tried again`, error);
      failing = true;
      tellObservers((observer) => observer.choreFailed?.(doing));
    }
    await sleep(everyMs, undefined, { signal: pause.signal }).catch(() => undefined);
  }
  if (unsubscribe) unsubscribe();
}

/** Starts what this replica does between requests, and returns its shutdown. */
export async function startBackgroundWork(): Promise<() => Promise<void>> {
  const flush = await startTelemetry(CHORES.map(({ doing }) => doing));
  const { signal } = stopping();
  const work = [keepListening(signal), ...CHORES.map((chore) => repeat(chore, signal))];
  return async () => {
    stopping().abort();
    await Promise.all([...work, sleep(LAST_ANSWERS_MS)]);
    await Promise.all([closeDb(), flush()]);
  };
}
