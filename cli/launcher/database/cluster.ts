import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Cluster,
  clusterFailure,
  locateCluster,
  prepareClusterFiles,
  spawnOnCluster,
} from "./cluster-files";
import { outlastFullDisk, type Server } from "./full-disk";
import { isRunning, isZombie, sendSignal, waitUntil } from "../processes";
import { type RunningDatabase, SOCKET_NAME, socketUrl } from "./running-database";
import { isListening, openSocketFolder } from "../socket-folder.js";

const RECOVERY_SECONDS = 300;
const RETRY_SECONDS = 5;
const STOP_SECONDS = 60;

// No TCP port, and the socket inside the cluster's own 0700 folder: reaching that is the only authentication.
// Failed statements stay out of the log, as they may quote what an agent sent.
const SERVER_FLAGS = [
  "-h",
  "",
  "-k",
  ".",
  "-p",
  "5432",
  "-c",
  "timezone=UTC",
  "-c",
  "log_min_error_statement=panic",
  "-c",
  "log_error_verbosity=terse",
];

function readPostmaster({ folder }: Cluster): { pid: number; ready: boolean } | undefined {
  try {
    const lines = readFileSync(join(folder, "postmaster.pid"), "utf8").split("\n");
    const pid = Number(lines[0]);
    return pid > 0 ? { pid, ready: lines[7]?.trim() === "ready" } : undefined;
  } catch {
    return undefined;
  }
}

/** Returns whether the process came to accept connections, rather than ending. */
async function becomesReady(cluster: Cluster, pid: number): Promise<boolean> {
  const settled = await waitUntil(() => {
    const postmaster = readPostmaster(cluster);
    return !isRunning(pid) || (postmaster?.pid === pid && postmaster.ready);
  }, RECOVERY_SECONDS);
  if (!settled) throw clusterFailure(cluster, `was not ready after ${RECOVERY_SECONDS} seconds`);
  return isRunning(pid);
}

async function adoptOrLaunch(cluster: Cluster, socket: string): Promise<number | undefined> {
  const previous = readPostmaster(cluster);
  // A killed console leaves its database running. The socket proves that the id is still that database's.
  if (previous && (await isListening(socket))) {
    return (await becomesReady(cluster, previous.pid)) ? previous.pid : undefined;
  }
  if (previous && isZombie(previous.pid)) {
    for (const lock of ["postmaster.pid", `${SOCKET_NAME}.lock`])
      rmSync(join(cluster.folder, lock), { force: true });
  }
  const server = spawnOnCluster(cluster, "postgres", SERVER_FLAGS);
  server.on("error", () => {}).unref();
  return server.pid !== undefined && (await becomesReady(cluster, server.pid)) ? server.pid : undefined;
}

/** The processes of a database that has just died take a moment to go, and block a new one until then. */
async function startServer(cluster: Cluster, socket: string): Promise<number> {
  const deadline = Date.now() + RETRY_SECONDS * 1000;
  for (;;) {
    const pid = await adoptOrLaunch(cluster, socket);
    if (pid !== undefined) return pid;
    if (Date.now() > deadline) throw clusterFailure(cluster, "did not start");
    await sleep(250);
  }
}

async function runServer(cluster: Cluster, socket: string): Promise<Server> {
  const pid = await startServer(cluster, socket);
  // SIGINT is PostgreSQL's fast, clean shutdown.
  const shutDown = (): void => void sendSignal(pid, "SIGINT");
  process.once("exit", shutDown);
  let watch: NodeJS.Timeout;
  let gone = false;
  // Its id may become another process's, which must get no signal.
  const forget = (): void => {
    gone = true;
    clearInterval(watch);
    process.off("exit", shutDown);
  };
  const ended = new Promise<string>((resolve) => {
    watch = setInterval(() => {
      if (isRunning(pid)) return;
      forget();
      resolve(clusterFailure(cluster, "stopped unexpectedly").message);
    }, 1000).unref();
  });

  return {
    ended,
    async stop() {
      if (gone) return;
      forget();
      // SIGTERM lets connections that are already closing finish, where SIGINT would break them.
      sendSignal(pid, "SIGTERM");
      if (!(await waitUntil(() => !isRunning(pid), 1))) shutDown();
      if (!(await waitUntil(() => !isRunning(pid), STOP_SECONDS)))
        throw clusterFailure(cluster, `was still stopping after ${STOP_SECONDS} seconds`);
    },
  };
}

/** Runs the private cluster in a data folder, creating it if need be. The caller holds the folder's lock. */
export async function startCluster(data: string): Promise<RunningDatabase> {
  const cluster = locateCluster(data);
  await prepareClusterFiles(cluster);
  const sockets = openSocketFolder(cluster.folder);
  const { lost, stop } = await outlastFullDisk(cluster.folder, () =>
    runServer(cluster, join(sockets.path, SOCKET_NAME)),
  );
  return {
    storage: "cluster",
    url: socketUrl(sockets.path),
    description: `a private PostgreSQL ${cluster.major} cluster in ${data}`,
    lost,
    stop: () => stop().finally(sockets.close),
  };
}
