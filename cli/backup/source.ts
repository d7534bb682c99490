import { statSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { openStorage } from "../launcher/database/choose-database";
import { claimFolder, FolderInUse, readMark } from "../launcher/claim-folder";
import { checkExternalDatabase } from "../launcher/database/external-database";
import type { Lifetime } from "../launcher/lifetime";
import {
  ENGINE_FOLDERS,
  type RunningDatabase,
  SOCKET_NAME,
  socketUrl,
} from "../launcher/database/running-database";
import { isListening, openSocketFolder } from "../launcher/socket-folder.js";

export type BackupSource = Pick<RunningDatabase, "url" | "description">;

async function joinCluster(data: string, { atExit }: Lifetime): Promise<BackupSource | undefined> {
  const sockets = openSocketFolder(join(data, ENGINE_FOLDERS.cluster));
  atExit(sockets.close);
  if (!(await isListening(join(sockets.path, SOCKET_NAME)))) return undefined;
  return { url: socketUrl(sockets.path), description: `the running private cluster in ${data}` };
}

/** PGlite rewrites files as whoever opens it, and root's would lock the console out. A cluster runs as its owner. */
function requireOwnerOfPglite(data: string): void {
  const owner = statSync(join(data, ENGINE_FOLDERS.pglite), { throwIfNoEntry: false })?.uid;
  if (owner !== undefined && owner !== process.getuid?.())
    throw new Refusal("forbidden", `${data} is another user's (id ${owner}). Run the backup as that user.`);
}

/** The database that `start` would use. A private one that is stopped runs for as long as the backup takes. */
export async function openSource(data: string, lifetime: Lifetime): Promise<BackupSource> {
  const mark = readMark(data);
  if (mark?.demo) throw new Refusal("conflict", `${data} holds a demo, which is not backed up.`);
  const databaseUrl = process.env.DATABASE_URL?.trim();
  if (databaseUrl) return checkExternalDatabase(databaseUrl);
  if (!mark?.storage)
    throw new Refusal(
      "not_found",
      `No console that this user can read has used ${data}. Give its folder with --data, or set DATABASE_URL.`,
    );
  if (mark.storage === "external")
    throw new Refusal(
      "conflict",
      `${data} was created for the database in DATABASE_URL, which is not set. Set it.`,
    );
  if (mark.storage === "pglite") requireOwnerOfPglite(data);

  try {
    const folder = await claimFolder(data, false);
    lifetime.atExit(folder.release);
    const { database } = await openStorage(folder, undefined);
    lifetime.atExit(database.stop);
    return database;
  } catch (error) {
    if (!(error instanceof FolderInUse)) throw error;
    if (mark.storage === "pglite")
      throw new Refusal(
        "conflict",
        `Stop the console on ${data} first. Its embedded database has one session, which a backup cannot share.`,
      );
    const running = await joinCluster(data, lifetime);
    if (running) return running;
    throw error;
  }
}
