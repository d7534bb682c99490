import { chmodSync, existsSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { flush } from "@/lib/services/flush";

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
  try {
    await fill(staged);
  } catch (error) {
    // It may be what filled the disk.
    rmSync(staged, { recursive: true, force: true });
    throw error;
  }
  renameSync(staged, folder);
  await flush(parent);
}
