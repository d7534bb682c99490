import { statfsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { setStorageFault } from "@/lib/services/db/storage-fault";
import { diskFull } from "../../data-folder";
import { causeOf } from "../../terminal";

/** PostgreSQL makes its write-ahead log 16 MB at a time, and gives back the part that did not fit. */
const ROOM_MB = 32;
const RETRY_MS = 2000;

/** One run of a private database. */
export interface Server {
  /** Resolves, with what to tell the operator, when it has ended. */
  ended: Promise<string>;
  stop(): Promise<void>;
}

function lacksRoom(folder: string): boolean {
  try {
    const { bavail, bsize, files, ffree } = statfsSync(folder);
    return bavail * bsize < ROOM_MB * 2 ** 20 || (files > 0 && ffree === 0);
  } catch {
    return false;
  }
}

/** The cause alone may not say so: a cluster's log is on the same disk. */
function isFullDisk(folder: string, cause: string): boolean {
  return /no space left on device|quota exceeded/i.test(cause) || lacksRoom(folder);
}

/** Runs work on a data folder. If it fails on a full disk, says that, in place of advice that would not help. */
export async function namingFullDisk<T>(folder: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw isFullDisk(folder, causeOf(error)) ? diskFull(folder) : error;
  }
}

/** Starts a server. Whenever a full disk ends it, starts it again once there is room. Any other end is `lost`. */
export async function outlastFullDisk(
  folder: string,
  start: () => Promise<Server>,
): Promise<{ lost: Promise<string>; stop(): Promise<void> }> {
  let server = await start();
  let starting: Promise<unknown> | undefined;
  let stopped = false;

  async function watch(): Promise<string> {
    let cause = await server.ended;
    while (!stopped && isFullDisk(folder, cause)) {
      setStorageFault("disk_full");
      do await sleep(RETRY_MS, undefined, { ref: false });
      while (!stopped && lacksRoom(folder));
      if (stopped) break;
      const started = start().then((next) => (server = next));
      starting = started.catch(() => undefined);
      cause = await started.then(({ ended }) => ended, causeOf);
    }
    return cause;
  }

  return {
    lost: watch(),
    async stop() {
      stopped = true;
      await starting;
      await server.stop();
    },
  };
}
