import { chmodSync, existsSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/**
 * Leaves a database's folder in place with mode 0700. A missing one is filled under a name of its own and
 * then renamed, so that neither half of an interrupted start nor its orphaned initdb can end up inside.
 */
export async function ensurePrivateFolder(
  folder: string,
  fill: (staged: string) => Promise<void>,
): Promise<void> {
  // A restored backup may have lost its modes.
  if (existsSync(folder)) return chmodSync(folder, 0o700);
  const parent = dirname(folder);
  const prefix = `${basename(folder)}.unfinished-`;
  for (const name of readdirSync(parent)) {
    if (name.startsWith(prefix)) rmSync(join(parent, name), { recursive: true, force: true, maxRetries: 10 });
  }
  const staged = mkdtempSync(join(parent, prefix));
  await fill(staged);
  renameSync(staged, folder);
}
