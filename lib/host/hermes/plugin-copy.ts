// The plugin's folder in a Hermes home: its code, and the two files that `connect` adds.
import fs from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { editRecordSchema } from "@/lib/core/hermes/config-undo";
import { createFile, createFolder, entryAt, readIfPresent, readJson } from "../files";
import type { HermesHome } from "./home";

const SETTINGS = "settings.json";
const RECEIPT = "receipt.json";

export const connectionSchema = z.object({
  url: z.url({ protocol: /^https?$/ }),
  token: z.string().regex(/^[!-~]+$/),
});
export type Connection = z.output<typeof connectionSchema>;

/** What `connect` did to a home, so that `disconnect` can take out exactly that. */
const receiptSchema = z.object({
  /** Another path here means that the profile was cloned, token and all. */
  home: z.string(),
  edits: z.array(editRecordSchema),
  backups: z.array(z.string().regex(/^config\.yaml\.[\w.-]+$/)),
  createdConfig: z.boolean(),
  createdPlugins: z.boolean(),
});
export type Receipt = z.output<typeof receiptSchema>;

/** Undefined when missing or damaged. */
export function readConnection(home: HermesHome): Connection | undefined {
  return readJson(join(home.plugin, SETTINGS), connectionSchema);
}

/** Undefined when missing or damaged. */
export function readReceipt(home: HermesHome): Receipt | undefined {
  return readJson(join(home.plugin, RECEIPT), receiptSchema);
}

/** The connection, unless it came with a clone and is still the original profile's. */
export function readOwnConnection(home: HermesHome): Connection | undefined {
  const original = readReceipt(home)?.home ?? home.path;
  return original !== home.path && fs.existsSync(original) ? undefined : readConnection(home);
}

export function pluginSource(packageRoot: string): string {
  return join(packageRoot, "integrations/hermes/countersign");
}

export function codeFiles(folder: string): string[] {
  return fs
    .readdirSync(folder)
    .filter((name) => /\.(?:py|yaml)$/.test(name))
    .sort();
}

export function copyState(home: HermesHome, source: string): "missing" | "link" | "outdated" | "current" {
  const stats = entryAt(home.plugin);
  if (stats?.isSymbolicLink()) return "link";
  if (!stats?.isDirectory()) return "missing";
  const same = (name: string): boolean =>
    readIfPresent(join(home.plugin, name))?.equals(readIfPresent(join(source, name)) ?? Buffer.of()) === true;
  return [...codeFiles(source), ...codeFiles(home.plugin)].every(same) ? "current" : "outdated";
}

/** A copy, because Hermes registers no hooks for a plugin folder that is a link. */
export function writeCopy(
  folder: string,
  { owner }: HermesHome,
  { source, connection, receipt }: { source: string; connection: Connection; receipt: Receipt },
): void {
  createFolder(folder, { ...owner, mode: 0o755 });
  for (const name of codeFiles(source)) {
    createFile(join(folder, name), fs.readFileSync(join(source, name)), { ...owner, mode: 0o644 });
  }
  for (const [name, value] of Object.entries({ [SETTINGS]: connection, [RECEIPT]: receipt })) {
    createFile(join(folder, name), `${JSON.stringify(value, null, 2)}\n`, { ...owner, mode: 0o600 });
  }
}
