import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startCluster } from "@/cli/launcher/database/cluster";
import { sendSignal } from "@/cli/launcher/processes";
import { SOCKET_NAME } from "@/cli/launcher/database/running-database";
import { clusterPid } from "../console";
import { persist } from "./persist";

/** Only Linux lists them. Elsewhere they end by themselves, on seeing that their parent has. */
function childrenOf(pid: number): number[] {
  const list = `/proc/${pid}/task/${pid}/children`;
  return existsSync(list) ? (readFileSync(list, "utf8").match(/\d+/g) ?? []).map(Number) : [];
}

function crash(postmaster: number): void {
  // Stopped first, so that it neither starts nor reaps a child while they are listed.
  sendSignal(postmaster, "SIGSTOP");
  for (const pid of [...childrenOf(postmaster), postmaster]) sendSignal(pid, "SIGKILL");
}

/** A cluster of the run's own, with fsync on. */
export async function startDatabase(data: string) {
  mkdirSync(data);
  let cluster = await startCluster(data);
  let turn = Promise.resolve();

  async function bounce(end: (postmaster: number) => void): Promise<void> {
    end(clusterPid(data));
    await cluster.stop();
    // On a busy machine, killed backends can hold the shared memory for longer than one start waits.
    cluster = await persist(() => startCluster(data));
  }

  return {
    url: () => cluster.url,
    socket: () => join(new URL(cluster.url).searchParams.get("host")!, SOCKET_NAME),
    kill: () => (turn = turn.then(() => bounce(crash))),
    restart: () => (turn = turn.then(() => bounce((pid) => sendSignal(pid, "SIGINT")))),
    stop: () => turn.catch(() => undefined).then(() => cluster.stop()),
  };
}
