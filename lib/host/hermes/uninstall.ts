import fs from "node:fs";
import { dirname, join } from "node:path";
import { planDisconnect } from "@/lib/core/hermes/gate-settings";
import { entryAt, readIfPresent, removeIfEmpty, replaceFile } from "./files";
import { type HermesHome, readConfigText } from "./home";
import { readReceipt } from "./plugin-copy";

export interface Removal {
  before: string;
  after: string;
  hadPlugin: boolean;
  /** Without one, only the settings that name the plugin could be taken out. */
  hadReceipt: boolean;
  /** Backups that differ from the config as it now is. */
  keptBackups: string[];
}

/** The config goes first: if it cannot be edited, the profile stays connected and whole. */
export function uninstall(home: HermesHome): Removal {
  const receipt = readReceipt(home);
  const before = readConfigText(home) ?? "";
  const after = planDisconnect(before, receipt?.edits ?? []);
  if (after === "" && receipt?.createdConfig) fs.rmSync(home.config, { force: true });
  else if (after !== before) replaceFile(home.config, after);

  const hadPlugin = entryAt(home.plugin) !== undefined;
  if (hadPlugin) fs.rmSync(home.plugin, { recursive: true });
  if (receipt?.createdPlugins) removeIfEmpty(dirname(home.plugin));

  const backups = (receipt?.backups ?? []).map((name) => join(home.path, name));
  for (const backup of backups) if (readIfPresent(backup)?.toString() === after) fs.rmSync(backup);
  const keptBackups = backups.filter((backup) => fs.existsSync(backup));
  return { before, after, hadPlugin, hadReceipt: receipt !== undefined, keptBackups };
}
