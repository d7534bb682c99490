import fs from "node:fs";
import { dirname, join } from "node:path";
import { undoEdits } from "@/lib/core/hermes/config-undo";
import { planDisconnect } from "@/lib/core/hermes/gate-settings";
import { sha256 } from "@/lib/core/sha256";
import { entryAt, readIfPresent, removeIfEmpty, replaceFile } from "../files";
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
  for (const backup of backups) {
    // A second run's backup has the first run's edits, and nothing else worth keeping.
    const text = readIfPresent(backup)?.toString();
    const made = (receipt?.edits ?? []).findIndex(({ digest }) => digest === sha256(text ?? "")) + 1;
    if (text !== undefined && undoEdits(text, receipt?.edits.slice(0, made) ?? []) === after)
      fs.rmSync(backup);
  }
  const keptBackups = backups.filter((backup) => fs.existsSync(backup));
  return { before, after, hadPlugin, hadReceipt: receipt !== undefined, keptBackups };
}
