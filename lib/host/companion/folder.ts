// The one folder of an OS user's companion. It lies outside every agent's folder, and outside the console's data.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { codeOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { createFolder } from "../files";
import { isFolder, realPathOf } from "../paths";
import { USUAL_FOLDER } from "./names";

export interface Owner {
  uid: number;
  gid: number;
}

export interface CompanionFolder {
  path: string;
  owner: Owner;
}

const thisUser = (): Owner => ({ uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 });

/** Root can connect someone else's agent, whose companion is then theirs. */
export function userFor(agentOwner: Owner = thisUser()): Owner {
  return thisUser().uid === 0 ? agentOwner : thisUser();
}

export function homeOf({ uid }: Owner): string {
  if (uid === thisUser().uid) return homedir();
  const lookUp = 'name=$(id -nu "$1") && case $name in *[!A-Za-z0-9._-]*) ;; *) eval echo "~$name" ;; esac';
  const home = spawnSync("sh", ["-c", lookUp, "sh", String(uid)], { encoding: "utf8" }).stdout?.trim();
  return home?.startsWith("/") && isFolder(home) ? home : homedir();
}

/** Makes nothing. `agentOwner` owns the folder of the agent that is to be served. */
export function companionFolder(agentOwner?: Owner): CompanionFolder {
  const owner = userFor(agentOwner);
  const path = resolve(process.env.COUNTERSIGN_COMPANION_DIR || join(homeOf(owner), USUAL_FOLDER));
  return { path: realPathOf(path) ?? path, owner };
}

/** Gives it by its real path, readable by its owner alone. */
export function makeCompanionFolder({ path, owner }: CompanionFolder): CompanionFolder {
  try {
    fs.mkdirSync(dirname(path), { recursive: true });
    createFolder(path, { ...owner, mode: 0o700 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
  if (!isFolder(path)) throw new Refusal("invalid", `${path} is not a folder. Move it away, and try again.`);
  if (fs.statSync(path).mode & 0o077) fs.chmodSync(path, 0o700);
  return { path: fs.realpathSync.native(path), owner };
}

export const snapshotFolder = ({ path }: { path: string }): string => join(path, "snapshots");

/** It may hold the only copy of a file, so it outlasts a disconnect. */
export const setAsideFolder = ({ path }: { path: string }): string => join(path, "undone");
