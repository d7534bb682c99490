import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { countOf } from "@/lib/core/text/words";
import { closeWhatWasOpen, whyLogStops, type Closed } from "@/lib/features/backup/after-restore";
import type { Keys } from "@/lib/services/backup/format";
import { checkBackup, migrationsOf, type Backup } from "@/lib/services/backup/read";
import { restoreDatabase } from "@/lib/services/backup/restore";
import { closeDb } from "@/lib/services/db/client";
import { readMigrations } from "@/lib/services/db/migrate";
import { CHECKPOINT_FILE, resolveTypedPath, RESTORING_FILE, writePrivateFile } from "../data-folder";
import { openStorage } from "../launcher/database/choose-database";
import { claimFolder, readMark, type DataFolder } from "../launcher/claim-folder";
import type { Lifetime } from "../launcher/lifetime";
import { givenSecret, readSecret, SECRET_FILE } from "../launcher/secret";
import { packageRoot } from "../package-root";
import { shellWord } from "../typed-command";
import { runJob } from "./job";

const CLOSED_NOUNS: Record<keyof Closed, string> = {
  actions: "open action",
  undos: "running undo",
  undoWindows: "undo window",
  grants: "counted grant",
  codes: "one-time code",
  messages: "unsent message",
  incidentSteps: "waiting incident step",
  trials: "unfinished canary run",
};

function requireSameSecret({ path, header }: Backup, data: string): void {
  const given = givenSecret();
  if (given && given !== header.secret)
    throw new Refusal(
      "conflict",
      `COUNTERSIGN_SECRET is not the secret in ${path}. Unset it, and the restore writes that one to the data folder.`,
    );
  if ((readSecret(data) ?? header.secret) !== header.secret)
    throw new Refusal(
      "conflict",
      `${data} belongs to another console. A restore never replaces data, so give a new --data folder.`,
    );
}

/** With DATABASE_URL left out once, `start` would reopen the old approvals, and `backup` would copy the old rows. */
function requireNoOwnDatabase(data: string): void {
  const storage = readMark(data)?.storage;
  if (storage && storage !== "external")
    throw new Refusal(
      "conflict",
      `${data} has a database of its own, which could be mistaken for the restored one. Give a new --data folder.`,
    );
}

/** Takes the folder, and leaves it as it was found unless `keep` is called. */
async function borrowFolder(
  data: string,
  { atExit }: Lifetime,
): Promise<{ folder: DataFolder; keep(): void }> {
  const before = statSync(data, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(data) : undefined;
  const folder = await claimFolder(data, false);
  let kept = false;
  atExit(() => {
    const added = kept ? [] : readdirSync(data).filter((name) => !before?.includes(name));
    // The lock goes last, so that nobody else starts on the folder meanwhile.
    for (const name of added.filter((name) => name !== "lock")) rmSync(join(data, name), { recursive: true });
    folder.release();
    if (added.includes("lock")) rmSync(before ? join(data, "lock") : data, { recursive: true });
  });
  return { folder, keep: () => (kept = true) };
}

/** A checkpoint that the folder already has may be later, and then shows what the backup lacks. */
function writeKeys(data: string, { secret, checkpoint }: Keys): void {
  if (!givenSecret()) writePrivateFile(join(data, SECRET_FILE), `${secret}\n`);
  const seen = join(data, CHECKPOINT_FILE);
  if (checkpoint !== null && !existsSync(seen)) writePrivateFile(seen, checkpoint);
}

async function settle(backup: Backup, env: Record<string, string>): Promise<string[]> {
  Object.assign(process.env, env, { COUNTERSIGN_SECRET: backup.header.secret });
  try {
    const closed = await closeWhatWasOpen(backup);
    const counts = (Object.keys(CLOSED_NOUNS) as (keyof Closed)[]).flatMap((name) =>
      closed[name] > 0 ? countOf(closed[name], CLOSED_NOUNS[name]) : [],
    );
    const stops = await whyLogStops();
    return [
      ...(counts.length > 0 ? [`Closed what may have happened since: ${counts.join(", ")}.`] : []),
      "Later changes are lost. Repeat any later password change, policy change, quarantine or freeze.",
      ...(stops
        ? [
            `The audit log will not seal. ${stops} Start the console, then run: countersign audit restart --reason TEXT`,
          ]
        : []),
    ];
  } finally {
    await closeDb();
  }
}

export function restore(typedFile: string, typedData: string): Promise<void> {
  return runJob(async (lifetime) => {
    const { stop, atExit } = lifetime;
    const data = resolveTypedPath(typedData);
    const migrations = readMigrations(join(packageRoot, "prisma/migrations"));
    // All that can be known from the file is found out before anything is touched.
    const backup = await checkBackup(resolveTypedPath(typedFile), stop);
    migrationsOf(backup, migrations);
    requireSameSecret(backup, data);
    const databaseUrl = process.env.DATABASE_URL?.trim();
    if (databaseUrl) requireNoOwnDatabase(data);

    const { folder, keep } = await borrowFolder(data, lifetime);
    // The database has a mark of its own, but only once it exists.
    const restoring = join(folder.path, RESTORING_FILE);
    if (!folder.storage) writePrivateFile(restoring, "");
    const { database, notices } = await openStorage(folder, databaseUrl);
    atExit(database.stop);
    const finish = async (): Promise<void> => {
      writeKeys(folder.path, backup.header);
      const env = {
        DATABASE_URL: database.url,
        COUNTERSIGN_STORAGE: database.storage,
        COUNTERSIGN_DATA: folder.path,
      };
      notices.push(...(await settle(backup, env)));
      rmSync(restoring, { force: true });
    };
    const { migrated, leftOut } = await restoreDatabase(database.url, backup, { migrations, finish, stop });
    keep();
    folder.rememberStorage(database.storage);
    return [
      `Restored the backup of ${backup.header.takenAt}, ${countOf(backup.rows, "row")}, into ${database.description}.`,
      ...(migrated.length > 0 ? [`Upgraded it with ${migrated.join(", ")}.`] : []),
      ...leftOut.map((table) => `The table ${table} is not Countersign's, and was left out.`),
      ...notices,
      `Stop the old console for good, then start this one with ${databaseUrl ? "this DATABASE_URL and " : ""}--data ${shellWord(folder.path)}`,
      "Everyone is signed out. It starts frozen, and open only to admins, because whoever was removed since the backup is back.",
      `To lift that, an admin signs in and confirms who has access, or you run: countersign access list --data ${shellWord(folder.path)}`,
    ];
  });
}
