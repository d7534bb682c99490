import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { Refusal } from "@/lib/core/refusal";
import { flush } from "@/lib/services/flush";
import { causeOf } from "../../terminal";
import { ensurePrivateFolder } from "../private-folder";
import { openSocketFolder } from "../socket-folder.js";
import { outlastFullDisk, type Server } from "./full-disk";
import type { Report, Task } from "./pglite-thread.js";
import { ENGINE_FOLDERS, type RunningDatabase, SOCKET_NAME, socketUrl } from "./running-database";

const STOP_SECONDS = 30;

interface Thread {
  worker: Worker;
  ready: Promise<undefined>;
  /** With the cause, if it failed. */
  ended: Promise<string | undefined>;
}

function startThread(task: Task): Thread {
  const worker = new Worker(new URL("./pglite-thread.js", import.meta.url), { workerData: task });
  let cause: string | undefined;
  worker.on("error", (error) => (cause = causeOf(error)));
  return {
    worker,
    ready: new Promise((resolve) =>
      worker.on("message", (report: Report) =>
        "cause" in report ? (cause = report.cause) : resolve(undefined),
      ),
    ),
    ended: new Promise((resolve) =>
      worker.on("exit", (code) => resolve(code === 0 ? undefined : (cause ?? `exit ${code}`))),
    ),
  };
}

async function createFiles(folder: string): Promise<void> {
  const cause = await startThread({ files: join(folder, "data") }).ended;
  if (cause) throw new Refusal("unavailable", `The embedded database could not create its files (${cause}).`);
  // PGlite makes them in memory and copies them out, so PostgreSQL takes them for flushed.
  const names = [".", ...readdirSync(folder, { recursive: true, encoding: "utf8" })];
  for (const name of names) await flush(join(folder, name));
}

async function startServer(folder: string, socket: string): Promise<Server> {
  const { worker, ready, ended } = startThread({ files: join(folder, "data"), socket });
  const cause = await Promise.race([ready, ended]);
  if (cause) {
    throw new Refusal(
      "unavailable",
      `The embedded database cannot open ${folder} (${cause}). Restore it from a backup, or choose another folder with --data.`,
    );
  }
  return {
    ended: ended.then((why) => `The embedded database stopped unexpectedly (${why}).`),
    async stop() {
      worker.postMessage("stop");
      // Every commit is on the disk already, so cutting it off costs only a recovery at the next start.
      const cutOff = setTimeout(() => void worker.terminate(), STOP_SECONDS * 1000);
      await ended;
      clearTimeout(cutOff);
    },
  };
}

/** Runs the embedded database, PGlite, in this process. The caller holds the data folder's lock, as PGlite takes none. */
export async function startPglite(data: string): Promise<RunningDatabase> {
  const folder = join(data, ENGINE_FOLDERS.pglite);
  await ensurePrivateFolder(folder, createFiles);
  // The server has no authentication, so it listens only inside this 0700 folder.
  const sockets = openSocketFolder(folder);
  const { lost, stop } = await outlastFullDisk(folder, () =>
    startServer(folder, join(sockets.path, SOCKET_NAME)),
  );
  return {
    storage: "pglite",
    url: socketUrl(sockets.path),
    description: `the embedded database in ${data}`,
    lost,
    stop: () => stop().finally(sockets.close),
  };
}
