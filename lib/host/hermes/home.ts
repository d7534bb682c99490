import fs from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { PLUGIN_NAME } from "@/lib/core/hermes/gate-settings";
import { Refusal } from "@/lib/core/refusal";
import { readIfPresent } from "../files";
import { namesFor } from "../names";
import { isFolder } from "../paths";

/** One Hermes profile's folder. */
export interface HermesHome {
  path: string;
  /** The default profile's folder, which holds the others. */
  root: string;
  config: string;
  plugin: string;
  owner: { uid: number; gid: number };
}

function rootOf(path: string): string {
  return basename(dirname(path)) === "profiles" ? dirname(dirname(path)) : path;
}

/** The profile that a plain `hermes` would run. */
function defaultPath(): string {
  const path = resolve(process.env.HERMES_HOME?.trim() || join(homedir(), ".hermes"));
  const active = readIfPresent(join(path, "active_profile"))?.toString().trim() ?? "";
  return /^[\w-]+$/.test(active) && active !== "default" ? join(path, "profiles", active) : path;
}

export function openHome(given?: string): HermesHome {
  const typed = given ?? defaultPath();
  const stats = fs.existsSync(typed) ? fs.statSync(typed) : undefined;
  if (!stats?.isDirectory()) {
    throw new Refusal(
      "not_found",
      `There is no Hermes home at ${typed}. Set Hermes up first, or name its folder with --home.`,
    );
  }
  const path = fs.realpathSync.native(typed);
  return {
    path,
    root: rootOf(path),
    config: join(path, "config.yaml"),
    plugin: join(path, "plugins", PLUGIN_NAME),
    owner: { uid: stats.uid, gid: stats.gid },
  };
}

/** The exact text, BOM and line endings included. Undefined when the profile has no config.yaml yet. */
export function readConfigText(home: HermesHome): string | undefined {
  const bytes = readIfPresent(home.config);
  if (!bytes) return undefined;
  const text = bytes.toString();
  if (Buffer.from(text).equals(bytes) && !text.includes("\0")) return text;
  const line = text.slice(0, text.search(/[\0\uFFFD]/)).split("\n").length;
  throw new Refusal(
    "invalid",
    `config.yaml, line ${line}: this is not UTF-8, which Hermes needs. Save it as UTF-8.`,
  );
}

/** The default profile's folder, then the named ones. */
export function profileFolders(root: string): string[] {
  const profiles = join(root, "profiles");
  const names = isFolder(profiles) ? fs.readdirSync(profiles).filter((name) => !name.startsWith(".")) : [];
  return [root, ...names.sort().map((name) => join(profiles, name))].filter(isFolder);
}

/** Each profile is a separate agent, and connecting one does nothing for the rest. */
export function unconnectedProfiles({ path, root }: HermesHome): string[] {
  return profileFolders(root).filter(
    (folder) =>
      folder !== path &&
      ["config.yaml", ".env"].some((name) => fs.existsSync(join(folder, name))) &&
      !fs.existsSync(join(folder, "plugins", PLUGIN_NAME)),
  );
}

export function isInSafeMode(home: HermesHome): boolean {
  const variables = `HERMES_SAFE_MODE=${process.env.HERMES_SAFE_MODE}\n${readIfPresent(join(home.path, ".env"))}`;
  return /^\uFEFF?[ \t]*(?:export +)?HERMES_SAFE_MODE *= *["']?(?:1|true|yes|on)\b/im.test(variables);
}

/** Many machines share a host name, so each name ends in a mark of this machine and folder. */
export function defaultNames({ path, root }: HermesHome): { host: string; agent: string } {
  return namesFor(path === root ? "hermes" : basename(path), path);
}
