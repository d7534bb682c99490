import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  existsSync,
  lchownSync,
  openSync,
  readFileSync,
  readdirSync,
  renameSync,
  statSync,
} from "node:fs";
import { join } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import {
  type Account,
  type Installation,
  OLDEST_POSTGRES,
  findPostgres,
  postgresAccount,
} from "./find-postgres.js";
import { ensurePrivateFolder } from "../private-folder";
import { ENGINE_FOLDERS } from "./running-database";

const LARGEST_LOG_BYTES = 10 * 1024 * 1024;

export interface Cluster extends Installation {
  folder: string;
  log: string;
  account: Account | undefined;
}

/** Root reaches into a closed folder through /proc, which only Linux has. */
export function canRunCluster(): boolean {
  return process.getuid?.() !== 0 || existsSync("/proc/self/fd");
}

/** Finds the PostgreSQL and the account that can run the cluster of this data folder, made or not. */
export function locateCluster(data: string): Cluster {
  if (!canRunCluster()) {
    throw new Refusal(
      "unavailable",
      "PostgreSQL does not run as root here. Start as an ordinary user, or set DATABASE_URL.",
    );
  }
  const folder = join(data, ENGINE_FOLDERS.cluster);
  const versionFile = join(folder, "PG_VERSION");
  const major = existsSync(versionFile) ? Number.parseInt(readFileSync(versionFile, "utf8"), 10) : undefined;
  let account = postgresAccount();
  if (account && major !== undefined) {
    const { uid, gid } = statSync(folder);
    if (uid !== 0) account = { uid, gid };
  }
  const installation = findPostgres({ account, major });
  if (!installation) {
    const version = major ?? `${OLDEST_POSTGRES} or later`;
    const runnable = account ? " that an unprivileged user can run" : "";
    throw new Refusal(
      "unavailable",
      `${data} needs PostgreSQL ${version}, and none was found${runnable}. Install it, or set COUNTERSIGN_POSTGRES_BIN to its bin folder.`,
    );
  }
  return { ...installation, folder, log: join(data, "postgres.log"), account };
}

/** Runs one of PostgreSQL's programs on the cluster's folder, with its output going to the log. */
export function spawnOnCluster(cluster: Cluster, program: string, args: string[]): ChildProcess {
  const log = openSync(cluster.log, "a", 0o600);
  const folder = openSync(cluster.folder, "r");
  try {
    // The unprivileged account is handed the folder already open, so no parent needs to let it through.
    const path = cluster.account ? "/proc/self/fd/3" : cluster.folder;
    return spawn(join(cluster.bin, program), ["-D", path, ...args], {
      ...cluster.account,
      cwd: "/",
      // No secrets and no PG* settings reach it.
      env: {
        NODE_ENV: "production",
        LC_ALL: "C",
        PATH: process.env.PATH,
        LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
      },
      stdio: ["ignore", log, log, folder],
      // Ctrl-C must reach the console alone, which finishes its writes and then stops the database.
      detached: true,
    });
  } finally {
    closeSync(log);
    closeSync(folder);
  }
}

export function clusterFailure({ log }: Cluster, what: string): Refusal {
  const lines = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").slice(-20) : [];
  const cause = lines.map((line) => /(?:FATAL|PANIC|error): +(.*)/.exec(line)?.[1]).findLast(Boolean);
  return new Refusal("unavailable", `PostgreSQL ${what}${cause ? ` (${cause})` : ""}. See ${log}.`);
}

/** Also mends a backup that root restored as its own. */
function handOver(folder: string, account: Account | undefined): void {
  if (!account || statSync(folder).uid === account.uid) return;
  for (const entry of [...readdirSync(folder, { recursive: true, encoding: "utf8" }), "."]) {
    lchownSync(join(folder, entry), account.uid, account.gid);
  }
}

async function initialise(cluster: Cluster): Promise<void> {
  handOver(cluster.folder, cluster.account);
  const flags = ["-U", "postgres", "-E", "UTF8", "--locale=C", "--auth-local=trust", "--auth-host=reject"];
  const [code] = await once(spawnOnCluster(cluster, "initdb", flags), "exit");
  if (code !== 0) throw clusterFailure(cluster, "could not create its files");
}

export async function prepareClusterFiles(cluster: Cluster): Promise<void> {
  if ((statSync(cluster.log, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG_BYTES) {
    renameSync(cluster.log, `${cluster.log}.old`);
  }
  await ensurePrivateFolder(cluster.folder, (folder) => initialise({ ...cluster, folder }));
  handOver(cluster.folder, cluster.account);
}
