import fs from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { codeOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import type { ScannedEntry } from "@/lib/core/skills/scan";
import { groupDigits } from "@/lib/core/text/words";
import { isFolder } from "../paths";

const MAX_FILE_MIB = 2;
const MAX_ENTRIES = 20_000;
const SKIPPED = ".git";

/** What was not read could hold anything, so it fails the scan. */
function notScanned(path: string, why: string): ScannedEntry {
  return {
    path,
    unread: { rule: "not_scanned", severity: "high", reason: `${why}, so it was not scanned.` },
  };
}

function link(root: string, path: string): ScannedEntry {
  const target = fs.readlinkSync(join(root, path));
  const steps = relative(root, resolve(dirname(join(root, path)), target)).split(sep);
  // A `..` after a name may climb out of another link, so only leading ones can be worked out.
  const isInside =
    steps[0] !== ".." && !steps.includes(SKIPPED) && !/(?:^|\/)(?!\.\.?\/)[^/]+\/\.\.(?:\/|$)/.test(target);
  const reason = isInside
    ? "It is a link to another place in this folder, and was not followed."
    : "It is a link that leads outside what was scanned, and was not followed.";
  return { path, unread: { rule: "link_not_followed", severity: isInside ? "low" : "high", reason } };
}

function read(root: string, path: string): ScannedEntry {
  try {
    const stats = fs.lstatSync(join(root, path));
    if (stats.isSymbolicLink()) return link(root, path);
    if (stats.isDirectory()) return notScanned(path, "The folder cannot be listed");
    if (!stats.isFile()) return notScanned(path, "It is not a regular file");
    if (stats.size > MAX_FILE_MIB * 2 ** 20)
      return notScanned(path, `It is over the limit of ${MAX_FILE_MIB} MiB`);
    return { path, content: fs.readFileSync(join(root, path)) };
  } catch (error) {
    return notScanned(path, `It cannot be read (${codeOf(error)})`);
  }
}

/** All but the folders that could be listed. Names come first, so that too many are refused before any is scanned. */
function pathsUnder(root: string): string[] {
  const paths: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    try {
      for (const entry of fs.readdirSync(join(root, folder), { withFileTypes: true })) {
        if (entry.name === SKIPPED && entry.isDirectory()) continue;
        (entry.isDirectory() ? folders : paths).push(folder ? `${folder}/${entry.name}` : entry.name);
      }
    } catch (error) {
      if (!folder) throw new Refusal("forbidden", `${root} cannot be read (${codeOf(error)}).`);
      paths.push(folder);
    }
    // The folder that was asked for is not one of them.
    if (paths.length + folders.length - 1 > MAX_ENTRIES) {
      const limit = `${groupDigits(MAX_ENTRIES)} files and folders`;
      throw new Refusal("too_large", `${root} is over the limit of ${limit}. Scan its parts one by one.`);
    }
  }
  return paths.sort();
}

/** Every file under a folder, read as it is asked for. No link in it is followed. */
export function* readFolder(folder: string): Iterable<ScannedEntry> {
  if (!isFolder(folder)) throw new Refusal("not_found", `There is no folder at ${folder}.`);
  const root = fs.realpathSync(folder);
  for (const path of pathsUnder(root)) yield read(root, path);
}
