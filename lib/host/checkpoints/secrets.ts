// The credential files in a checkpoint.
import { holdsCredentials } from "@/lib/core/risk/paths/credential-files";
import type { Contents } from "../store/contents";
import { fromRaw } from "../tree/raw-path";
import { entriesIn, type Entry, isFile, isFolder } from "./listing";

/** Most folders are shared by one checkpoint and the next. */
const known = new WeakMap<Entry, Entry[]>();

export function credentialFilesIn(contents: Contents, path: string, folder: Entry | undefined): Entry[] {
  if (!folder) return [];
  if (!known.has(folder)) {
    const found = entriesIn(contents, folder).flatMap((entry) => {
      const at = `${path}/${entry.name}`;
      if (isFolder(entry)) return entry.name === ".git" ? [] : credentialFilesIn(contents, at, entry);
      return isFile(entry) && holdsCredentials(fromRaw(at)) ? entry : [];
    });
    known.set(folder, found);
  }
  return known.get(folder)!;
}
