import { posix } from "node:path";
import { SKILL_FILE } from "@/lib/core/staged/draft";
import type { FileChange } from "@/lib/core/staged/types";
import type { Tx } from "@/lib/services/db/client";

type Listed = ReadonlyMap<string, { bundled?: boolean }>;

function skillOf(path: string, listed: Listed): string | undefined {
  const folder = posix.dirname(path);
  if (folder === path) return undefined;
  return listed.has(`${folder}/${SKILL_FILE}`) ? folder : skillOf(folder, listed);
}

/**
 * The paths whose change is Hermes installing or updating its bundled skills. Hermes leaves alone a file that
 * someone has changed or deleted, so the stock text in place of a change made through the console is not its work.
 */
export async function copiedByHermes(
  tx: Tx,
  profileId: string,
  changes: FileChange<string>[],
  listed: Listed,
): Promise<Set<string>> {
  const copied = changes.filter(({ path, before, after }) => listed.get(path)?.bundled && before !== after);
  if (copied.length === 0) return new Set();
  const updated = new Set(copied.flatMap(({ path }) => skillOf(path, listed) ?? []));
  const dropped = changes.filter(({ path, after }) => after === null && updated.has(skillOf(path, listed)!));
  const paths = new Set([...copied, ...dropped].map(({ path }) => path));
  const decided = await tx.trackedFile.findMany({
    where: { profileId, path: { in: [...paths] }, source: { notIn: ["baseline", "outside"] } },
  });
  for (const { path } of decided) paths.delete(path);
  return paths;
}
