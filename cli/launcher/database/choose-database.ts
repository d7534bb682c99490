import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { retentionNotices } from "@/lib/features/retention/setting";
import { RESTORING_FILE } from "../../data-folder";
import type { DataFolder } from "../claim-folder";
import { startCluster } from "./cluster";
import { canRunCluster } from "./cluster-files";
import { checkExternalDatabase } from "./external-database";
import { findPostgres, postgresAccount } from "./find-postgres.js";
import { namingFullDisk } from "./full-disk";
import { startPglite } from "./pglite";
import { ENGINE_FOLDERS, type RunningDatabase } from "./running-database";

type Engine = keyof typeof ENGINE_FOLDERS;

interface Opened {
  database: RunningDatabase;
  notices: string[];
}

const ENGINES = Object.keys(ENGINE_FOLDERS) as Engine[];

function forcedEngine(): Engine | undefined {
  const name = process.env.COUNTERSIGN_DATABASE?.trim().toLowerCase();
  const engine = ENGINES.find((known) => known === name);
  if (name && !engine)
    throw new Refusal("invalid", `COUNTERSIGN_DATABASE must be cluster or pglite, not "${name}".`);
  return engine;
}

/** Never falls back to another engine: the console would come up empty, as if all had been lost. */
function engineOf({ path, storage }: DataFolder): Engine | undefined {
  if (storage === "external") {
    throw new Refusal(
      "conflict",
      `${path} was created for the database in DATABASE_URL, which is not set. Set it, or choose another folder with --data.`,
    );
  }
  const found = ENGINES.find((engine) => existsSync(join(path, ENGINE_FOLDERS[engine])));
  if (storage && found !== storage) {
    throw new Refusal(
      "conflict",
      `The database ${join(path, ENGINE_FOLDERS[storage])} is missing. Restore it, or choose another folder with --data.`,
    );
  }
  return found;
}

function bestEngine(): Engine {
  // Someone who names a PostgreSQL should hear that it does not run, and not get the embedded database.
  if (process.env.COUNTERSIGN_POSTGRES_BIN) return "cluster";
  return canRunCluster() && findPostgres({ account: postgresAccount() }) ? "cluster" : "pglite";
}

/** Picks one of the three kinds of storage and opens it. */
export async function openStorage(folder: DataFolder, databaseUrl: string | undefined): Promise<Opened> {
  const forced = forcedEngine();
  const notices: string[] = [];
  if (databaseUrl) {
    if (folder.storage && folder.storage !== "external") {
      notices.push(
        `DATABASE_URL is set, so the database in ${folder.path} is left alone. Unset it to use that one.`,
      );
    }
    return { database: await checkExternalDatabase(databaseUrl), notices };
  }

  const engine = engineOf(folder) ?? forced ?? bestEngine();
  if (forced && forced !== engine) {
    notices.push(
      `COUNTERSIGN_DATABASE=${forced} is ignored, because a data folder keeps the engine it was created with.`,
    );
  }
  const start = engine === "cluster" ? startCluster : startPglite;
  return { database: await namingFullDisk(folder.path, () => start(folder.path)), notices };
}

/** Opens the storage of a console that is starting, and says how long it keeps content. */
export async function openDatabase(folder: DataFolder, databaseUrl: string | undefined): Promise<Opened> {
  if (existsSync(join(folder.path, RESTORING_FILE))) {
    throw new Refusal(
      "conflict",
      `A restore into ${folder.path} did not finish. Run it again, or choose another folder with --data.`,
    );
  }
  const retention = retentionNotices();
  const { database, notices } = await openStorage(folder, databaseUrl);
  return { database, notices: [...notices, ...retention] };
}
