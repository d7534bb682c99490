// What the companion keeps for one home: its settings, its projects, its lock and its journal.
import fs from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { codeOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { createFolder, entryAt, readJson, removeIfEmpty, withOpen } from "../files";
import { type HermesHome, openHome, profileFolders } from "../hermes/home";
import { type Connection, connectionSchema } from "../hermes/plugin-copy";
import { Bounds, STATE_FOLDER } from "./bounds";
import { snapshotFolder } from "./folder";
import { takeLock, tryFlock } from "./flock";

const SETTINGS = "settings.json";
export const PROJECTS = "projects.json";
const LOCK = "lock";
// Long enough to outlast `disconnect`, which takes the lock for an instant to see whether it is free.
const LOCK_SECONDS = 1;

const foldersSchema = z.array(z.string().startsWith("/"));

/** The home whose one companion serves this profile. A folder may be called `profiles` by chance. */
export function companionHome(profile: HermesHome): HermesHome {
  const isHome = ["config.yaml", ".env", "active_profile", "SOUL.md", STATE_FOLDER].some((name) =>
    fs.existsSync(join(profile.root, name)),
  );
  return isHome ? openHome(profile.root) : profile;
}

export function stateFolder(home: HermesHome): string {
  return join(home.path, STATE_FOLDER);
}

/** Where an earlier release kept a home's snapshots. */
export function earlierSnapshots(home: HermesHome): string {
  return snapshotFolder({ path: stateFolder(home) });
}

export function makeStateFolder(home: HermesHome): string {
  const folder = stateFolder(home);
  try {
    createFolder(folder, { ...home.owner, mode: 0o700 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
  if (entryAt(folder)?.isDirectory()) return folder;
  throw new Refusal("invalid", `${folder} is not a folder. Move it away, and try again.`);
}

/** Undefined when missing or damaged. */
export function readHostConnection(home: HermesHome): Connection | undefined {
  return readJson(join(stateFolder(home), SETTINGS), connectionSchema);
}

/** Real paths. None when the settings are missing or damaged. */
export function readWorkspaces(home: HermesHome): string[] {
  return (
    readJson(join(stateFolder(home), SETTINGS), z.object({ workspaces: foldersSchema }))?.workspaces ?? []
  );
}

export function saveHostConnection(home: HermesHome, connection: Connection): void {
  saveSettings(home, { ...connection, workspaces: readWorkspaces(home) });
}

export function saveWorkspaces(home: HermesHome, workspaces: string[]): void {
  saveSettings(home, { ...readHostConnection(home), workspaces });
}

function saveSettings(home: HermesHome, settings: Partial<Connection> & { workspaces: string[] }): void {
  const text = `${JSON.stringify(settings, null, 2)}\n`;
  new Bounds(home.path).write(join(makeStateFolder(home), SETTINGS), text, { ...home.owner, mode: 0o600 });
}

export function connectedProfiles(home: HermesHome): string[] {
  return profileFolders(home.path).filter((folder) => fs.existsSync(openHome(folder).plugin));
}

/** The lock of a running companion stays, and so does the journal of a job that is not over. */
export function removeHostSettings(home: HermesHome): void {
  const folder = stateFolder(home);
  if (!entryAt(folder)?.isDirectory()) return;
  for (const name of [SETTINGS, PROJECTS]) fs.rmSync(join(folder, name), { force: true });
  // Nothing would prune these copies of the user's files any more.
  fs.rmSync(earlierSnapshots(home), { recursive: true, force: true });
  if (isClaimed(home)) return;
  fs.rmSync(join(folder, LOCK), { force: true });
  removeIfEmpty(folder);
}

/** Keeps out a companion of another OS user or an earlier release. Gives the way to let go, which leaves no trace. */
export async function claimHome(bounds: Bounds, home: HermesHome): Promise<() => void> {
  const folder = makeStateFolder(home);
  const descriptor = await takeLock(bounds, join(folder, LOCK), { ...home.owner, mode: 0o600 }, LOCK_SECONDS);
  if (descriptor === undefined) {
    throw new Refusal("conflict", `A companion is already running for ${home.path}.`);
  }
  if (fs.fstatSync(descriptor).nlink === 0) {
    // The last holder removed the file as it left, so this lock keeps nobody out.
    fs.closeSync(descriptor);
    return claimHome(bounds, home);
  }
  return () => {
    try {
      if (fs.fstatSync(descriptor).nlink === 0) return;
      bounds.inFolder(folder, (named) => fs.rmSync(named(LOCK), { force: true }));
      removeIfEmpty(folder);
    } finally {
      fs.closeSync(descriptor);
    }
  };
}

function isClaimed(home: HermesHome): boolean {
  const file = join(stateFolder(home), LOCK);
  return (
    entryAt(file) !== undefined && !withOpen(file, fs.constants.O_RDWR | fs.constants.O_NOFOLLOW, tryFlock)
  );
}
