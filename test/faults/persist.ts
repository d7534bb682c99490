import { setTimeout as sleep } from "node:timers/promises";

/** Whatever is not back by then is stuck, however busy the machine. */
export const PATIENCE_MS = 300_000;

/** Tries to start a process until that works, as a service manager would. */
export async function persist<T>(start: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await start();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(1000);
    }
  }
}
