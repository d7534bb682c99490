import { setTimeout as sleep } from "node:timers/promises";
import { onChange } from "@/lib/services/db/signals";
import { logFault } from "@/lib/services/log";
import { tellObservers } from "@/lib/services/telemetry/observers";

/** Work that every replica repeats between requests, so it must be safe to run on several at once. */
export interface Job {
  /** For the log, such as "Checking deadlines". */
  doing: string;
  everyMs: number;
  /** A topic whose signal brings the next round forward. */
  wakeOn?: string;
  work(): Promise<unknown>;
}

/** Runs a job now and then at its interval, until `stop`. */
export async function repeat({ doing, work, everyMs, wakeOn }: Job, stop: AbortSignal): Promise<void> {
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
      tellObservers((observer) => observer.jobFailed?.(doing));
    }
    await sleep(everyMs, undefined, { signal: pause.signal }).catch(() => undefined);
  }
  if (unsubscribe) unsubscribe();
}
