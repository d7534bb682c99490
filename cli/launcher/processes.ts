import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Ended, but not reaped: in a container with no init process, an orphan stays so for good. */
export function isZombie(pid: number): boolean {
  try {
    return /\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** Returns whether there was such a process to signal. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

export function isRunning(pid: number): boolean {
  return sendSignal(pid, 0) && !isZombie(pid);
}

/** Returns whether the condition came true in time. */
export async function waitUntil(
  condition: () => boolean | Promise<boolean>,
  seconds: number,
): Promise<boolean> {
  const deadline = Date.now() + seconds * 1000;
  while (!(await condition())) {
    if (Date.now() > deadline) return false;
    await sleep(25);
  }
  return true;
}
