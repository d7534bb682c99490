import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { isTrackedName } from "@/lib/core/files/tracked";
import { Refusal } from "@/lib/core/refusal";
import { SKILL_FILE } from "@/lib/core/staged/draft";
import { STAGED_LIMITS } from "@/lib/core/staged/types";
import { groupDigits } from "@/lib/core/text/words";
import type { Bounds } from "../companion/bounds";
import { AS_IT_IS, entryAt, withOpen } from "../files";

const MOST_ENTRIES = 2 * STAGED_LIMITS.filesPerProfile;

export const WRITE_BITS = 0o222;

/** Undefined for what is gone, or is now neither a file nor a folder. */
export function modeAt(path: string): number | undefined {
  const found = entryAt(path);
  return found?.isFile() || found?.isDirectory() ? found.mode & 0o7777 : undefined;
}

/** A shared folder, each skill in it, and the folders on the way to one. It may hold other things, which are not ours. */
export function skillEntries(root: string): string[] {
  const paths = new Set([root]);
  const folders = [{ path: root, inSkill: false }];
  for (const { path, inSkill } of folders) {
    const entries = fs.readdirSync(path, { withFileTypes: true }).filter(({ name }) => isTrackedName(name));
    const isOurs = inSkill || (path !== root && entries.some(({ name }) => name === SKILL_FILE));
    for (let above = path; isOurs && !paths.has(above); above = dirname(above)) paths.add(above);
    for (const entry of entries) {
      if (entry.isDirectory()) folders.push({ path: join(path, entry.name), inSkill: isOurs });
      else if (isOurs && entry.isFile()) paths.add(join(path, entry.name));
    }
    if (Math.max(paths.size, folders.length) > MOST_ENTRIES)
      throw new Refusal(
        "too_large",
        `${root} is over the limit of ${groupDigits(MOST_ENTRIES)} files and folders.`,
      );
  }
  return [...paths];
}

/** Never through a link, and reads the mode back. */
export function setMode(bounds: Bounds, path: string, mode: number): void {
  const change = (named: string): void =>
    withOpen(named, AS_IT_IS, (descriptor) => fs.fchmodSync(descriptor, mode));
  if (entryAt(path)?.isDirectory()) bounds.inFolder(path, (named) => change(named(".")));
  else bounds.inFolder(dirname(path), (named) => change(named(basename(path))));
  if (((modeAt(path) ?? 0) & 0o777) !== (mode & 0o777))
    throw new Refusal("invalid", `The disk did not keep the mode of ${path}.`);
}
