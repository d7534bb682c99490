import { singleton } from "../singleton";
import { stopping } from "../stopping";
import { onChange } from "./signals";

const SAFETY_POLL_MS = 5000;

export interface Wait {
  seconds: number;
  signal?: AbortSignal;
}

/** How many are waiting on this replica. */
export function waiters(): { count: number } {
  return singleton("waiters", () => ({ count: 0 }));
}

/**
 * Reads until `done`, the time is up, the caller has gone or this replica stops. It holds no connection in
 * between. A read may ask to be repeated sooner than the slow poll would.
 */
export async function waitFor<T>(
  { seconds, signal, topic }: Wait & { topic?: string },
  read: () => Promise<{ value: T; done: boolean; againInMs?: number | null }>,
): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  const ends = [stopping().signal, ...(signal ? [signal] : [])];
  let wake: () => void = () => undefined;
  const onWake = (): void => wake();
  const unsubscribe = onChange(onWake, topic);
  ends.forEach((end) => end.addEventListener("abort", onWake));
  waiters().count++;
  try {
    for (;;) {
      // Armed before the read, so that a change between the read and the wait is not missed.
      const woken = new Promise<void>((resolve) => (wake = resolve));
      const { value, done, againInMs } = await read();
      const remaining = deadline - Date.now();
      if (done || remaining <= 0 || ends.some((end) => end.aborted)) return value;
      const timer = setTimeout(onWake, Math.min(remaining, againInMs ?? Infinity, SAFETY_POLL_MS));
      await woken;
      clearTimeout(timer);
    }
  } finally {
    waiters().count--;
    unsubscribe();
    ends.forEach((end) => end.removeEventListener("abort", onWake));
  }
}
