import fs from "node:fs";
import { dirname, join } from "node:path";
import type { Entries } from "@/lib/core/agents/agent";
import { HookSettings } from "@/lib/core/hooks/settings/hook-settings";
import { JsonFile } from "@/lib/core/hooks/settings/json";
import { otherHooks } from "@/lib/core/hooks/settings/other-hooks";
import { Refusal } from "@/lib/core/refusal";
import {
  createFile,
  createFolder,
  entryAt,
  type Ownership,
  orUndefined,
  readIfPresent,
  removeIfEmpty,
  replaceFile,
  writeWhole,
} from "../files";
import type { HookConnection, HookHome } from "./home";

/** The text of each file that `connect` makes, by its path in the agent's folder. */
export type OwnFiles = Record<string, string>;

function readText(file: string): string | undefined {
  const bytes = readIfPresent(file);
  const text = bytes?.toString();
  if (!bytes || bytes.equals(Buffer.from(text!))) return text;
  throw new Refusal("invalid", `${file} was left as it is. It is not UTF-8 text.`);
}

function realPath(path: string): string {
  return fs.existsSync(path)
    ? fs.realpathSync(path)
    : join(realPath(dirname(path)), path.slice(dirname(path).length));
}

function settingsFrom({ agent, path, settings }: HookHome, text: string): HookSettings {
  return new HookSettings(agent, [...new Set([settings, join(realPath(path), agent.settings.name)])], text);
}

export function readSettings(home: HookHome): HookSettings {
  return settingsFrom(home, readText(home.settings) ?? "");
}

/** In all the agent's own files. One that does not read is left out, as the agent leaves it out. */
export function findOtherHooks({ agent, path }: HookHome, { values }: HookSettings): string[] {
  const elsewhere = (agent.settings.moreHooksIn ?? []).flatMap((name) => {
    const more = orUndefined(() => new JsonFile("jsonc").read(readText(join(path, name)) ?? ""));
    return otherHooks(agent, more, ` in ${name}`);
  });
  return [...otherHooks(agent, values), ...elsewhere];
}

export function hasFiles({ path }: HookHome, files: OwnFiles): boolean {
  return Object.entries(files).every(([name, text]) => readText(join(path, name)) === text);
}

/** What is made belongs to the folder's owner, and nobody else may read it. */
function ownedLike(folder: string, mode: number): Ownership {
  const { uid, gid } = fs.statSync(folder);
  return { uid, gid, mode };
}

function ensureFolder(folder: string): void {
  if (fs.existsSync(folder)) return;
  ensureFolder(dirname(folder));
  const parent = ownedLike(dirname(folder), 0o700);
  // Under a folder such as /tmp, which is root's, it is our own.
  if (process.getuid?.() === 0) createFolder(folder, parent);
  else fs.mkdirSync(folder, 0o700);
}

function backUp(home: HookHome, text: string): void {
  if (readText(home.backup) === text) return;
  if (entryAt(home.backup)) fs.renameSync(home.backup, `${home.backup}.${Date.now()}`);
  createFile(home.backup, text, ownedLike(home.path, 0o600));
}

interface Installation {
  files: OwnFiles;
  connection: HookConnection;
  before: HookSettings;
  after: string;
}

/** The settings change last, so that they never name a script that is not there. Gives the backup, if one was made. */
export function install(
  home: HookHome,
  { files, connection, before, after }: Installation,
): string | undefined {
  const current = readText(home.settings);
  if ((current ?? "") !== before.text) {
    throw new Refusal(
      "conflict",
      `${home.settings} changed meanwhile, so it was left as it is. Run this again.`,
    );
  }
  ensureFolder(home.ours);
  const own = ownedLike(home.path, 0o600);
  writeWhole(home.connection, `${JSON.stringify({ version: 1, ...connection }, null, 2)}\n`, own);
  for (const [name, text] of Object.entries(files)) {
    ensureFolder(dirname(join(home.path, name)));
    writeWhole(join(home.path, name), text, own);
  }
  if (after === current) return undefined;
  if (current === undefined) {
    createFile(home.settings, after, own);
    return undefined;
  }
  const isFirst = before.without() === current;
  if (isFirst) backUp(home, current);
  replaceFile(home.settings, after);
  return isFirst ? home.backup : undefined;
}

export interface Removal {
  before: string;
  after: string;
  hadFiles: boolean;
  keptBackup: boolean;
}

/** With nothing else changed since `connect`, the settings are again what they were, to the byte. */
export function uninstall(home: HookHome, entries: Entries): Removal {
  const settings = readSettings(home);
  const backup = readText(home.backup);
  let after = settings.without();
  if (after !== settings.text) {
    const connected = settingsFrom(home, backup ?? "").with(entries);
    const isUntouched = settingsFrom(home, connected).without() === after;
    if (isUntouched) after = backup ?? "";
    if (isUntouched && backup === undefined) fs.rmSync(home.settings);
    else replaceFile(home.settings, after);
  }
  if (after === backup) fs.rmSync(home.backup);
  const hadFiles = entryAt(home.ours) !== undefined;
  const extension = home.agent.extension && join(home.path, home.agent.extension.folder);
  if (extension && entryAt(extension)) {
    fs.rmSync(extension, { recursive: true });
    removeIfEmpty(dirname(extension));
  }
  fs.rmSync(home.ours, { recursive: true, force: true });
  return { before: settings.text, after, hadFiles, keptBackup: backup !== undefined && after !== backup };
}
