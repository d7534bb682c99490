import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { sha256 } from "@/lib/core/sha256";
import { SKILL_FILE } from "@/lib/core/staged/draft";
import type { Bounds } from "../companion/bounds";
import { entryAt } from "../files";
import { isWithin } from "../paths";
import type { StagedItem } from "../staged/read-previews";
import { skillRoots } from "../staged/read-skills";
import type { Entry, FileSwap } from "./journal";

export type Plan = Pick<Entry, "steps" | "newFolders" | "emptiedFolders"> & {
  contents: (Uint8Array | null)[];
  /** The staged record, if one of the steps removes it. */
  record?: string;
};

/** A file at its real path, with the hash of what it holds and the bytes that it is to hold. */
interface FileWrite extends Omit<FileSwap, "after"> {
  after: Uint8Array | null;
}

function missingFolders(folder: string): string[] {
  return entryAt(folder) ? [] : [...missingFolders(dirname(folder)), folder];
}

function foldersInnermostFirst(folder: string): string[] {
  const children = fs.readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return [...children.flatMap(({ name }) => foldersInnermostFirst(join(folder, name))), folder];
}

/** Hermes removes a file's folder once it is empty, and with a whole skill its category's, but never a root. */
function foldersToTidy(profile: string, steps: FileSwap[]): string[] {
  const roots = skillRoots(profile)
    .filter(fs.existsSync)
    .map((root) => fs.realpathSync.native(root));
  const folders = steps
    .filter(({ path, after }) => after === null && roots.some((root) => isWithin(path, root)))
    .flatMap(({ path }) => {
      const folder = dirname(path);
      return basename(path) === SKILL_FILE ? [...foldersInnermostFirst(folder), dirname(folder)] : [folder];
    });
  return [...new Set(folders)]
    .filter((folder) => !roots.includes(folder) && roots.some((root) => isWithin(folder, root)))
    .sort((a, b) => b.length - a.length);
}

/** To Hermes a folder is a skill while it has this file, so it goes first and comes last. */
function turnOf({ path, after }: { path: string; after: unknown }): number {
  return basename(path) === SKILL_FILE ? (after === null ? -1 : 1) : 0;
}

export function planFiles(profile: string, unordered: FileWrite[]): Plan {
  const files = unordered.toSorted((a, b) => turnOf(a) - turnOf(b));
  const steps = files.map(({ path, before, after, mode }) => ({
    path,
    before,
    after: after && sha256(after),
    mode,
  }));
  return {
    steps,
    contents: files.map(({ after }) => after),
    newFolders: [...new Set(steps.flatMap(({ path }) => missingFolders(dirname(path))))],
    emptiedFolders: foldersToTidy(profile, steps),
  };
}

/** The record's removal is the last step, so a write is never both made and still waiting. */
export function planApply(bounds: Bounds, profile: string, { preview, recordPath }: StagedItem): Plan {
  const files = preview.files.map(({ path, before, after }) => ({
    path: bounds.locateContent(resolve(profile, path)),
    before: before && sha256(before),
    after,
  }));
  const plan = planFiles(profile, files);
  const record = bounds.locate(recordPath);
  return {
    ...plan,
    record,
    steps: [...plan.steps, { path: record, before: preview.recordHash, after: null }],
    contents: [...plan.contents, null],
  };
}
