// A checkpoint is a tree of listings, each stored under its hash, so a folder that has not changed costs nothing.
import fs from "node:fs";
import type { Attributes } from "../tree/attributes";
import type { State } from "../tree/tree";
import type { Contents } from "../store/contents";

/** Why an entry's content is not kept. */
export type Left = "rebuildable" | "guarded" | "pending" | "large" | "room" | "unreadable" | "busy" | "gone";

export interface Entry {
  /** Raw. */
  name: string;
  /** With the bits that give its kind. */
  mode: number;
  uid: number;
  gid: number;
  size: number;
  ino: number;
  mtimeMs: number;
  ctimeMs: number;
  bornMs: number;
  /** The hash of a file or of a folder's listing, or a link's raw target. */
  content: string;
  /** It changed so shortly before it was read that a second change could have the same times. */
  isRacy: boolean;
  left: Left | undefined;
  attributes: Attributes | undefined;
  /** A folder's entries, by name, while they are in memory. */
  below: Entry[] | undefined;
}

type Row = [
  name: string,
  mode: number,
  uid: number,
  gid: number,
  size: number,
  ino: number,
  mtimeMs: number,
  ctimeMs: number,
  bornMs: number,
  content: string,
  isRacy: boolean,
  left: Left | null,
  attributes: Attributes | null,
];

const { S_IFMT, S_IFDIR, S_IFREG, S_IFLNK } = fs.constants;
/** Linux dates files by a clock that ticks every few milliseconds, and some file systems only every two seconds. */
const [TICK_MS, COARSE_TICK_MS] = [25, 2100];

export const isFolder = (entry: Pick<Entry, "mode"> | undefined): boolean =>
  ((entry?.mode ?? 0) & S_IFMT) === S_IFDIR;
export const isFile = (entry: Entry | undefined): boolean => ((entry?.mode ?? 0) & S_IFMT) === S_IFREG;
const isLink = ({ mode }: Entry): boolean => (mode & S_IFMT) === S_IFLNK;

/** `lookedAt` is a time from before the stats were taken. */
export function entryOf(name: string, stats: fs.Stats, lookedAt: number): Entry {
  const { mode, uid, gid, size, ino, mtimeMs, ctimeMs, birthtimeMs } = stats;
  // FAT has no time of the last change but this.
  const isRacy =
    ctimeMs % 10 === 0
      ? Math.max(ctimeMs, mtimeMs) > lookedAt - COARSE_TICK_MS
      : ctimeMs > lookedAt - TICK_MS;
  return {
    name,
    // Node gives these as doubles, each of which would take 16 bytes more in every entry.
    mode: Math.trunc(mode),
    uid: Math.trunc(uid),
    gid: Math.trunc(gid),
    size: Math.trunc(size),
    ino: Math.trunc(ino),
    mtimeMs,
    ctimeMs,
    bornMs: birthtimeMs,
    content: "",
    isRacy,
    left: undefined,
    attributes: undefined,
    below: undefined,
  };
}

export function stateOfEntry(entry: Entry): State {
  const { mode, uid, gid, size, content, mtimeMs, ctimeMs, bornMs, attributes } = entry;
  const kind = isFile(entry) ? "file" : isFolder(entry) ? "folder" : isLink(entry) ? "link" : "special";
  return {
    kind,
    mode: kind === "link" ? 0 : mode & 0o7777,
    uid,
    gid,
    size: kind === "file" ? size : 0,
    content: kind === "folder" ? "" : content,
    mtimeMs,
    ctimeMs,
    bornMs,
    ...(kind !== "link" && { attributes: attributes ?? {} }),
  };
}

export function listingOf(entries: Entry[]): Buffer {
  const rows = entries.map((entry) => {
    const { name, mode, uid, gid, size, ino, mtimeMs, ctimeMs, bornMs, content, isRacy, left } = entry;
    return [
      name,
      mode,
      uid,
      gid,
      size,
      ino,
      mtimeMs,
      ctimeMs,
      bornMs,
      content,
      isRacy,
      left,
      entry.attributes,
    ];
  });
  return Buffer.from(JSON.stringify(rows));
}

/** Throws if the listing is missing or damaged. */
export function readListing(contents: Contents, hash: string): Entry[] {
  return (JSON.parse(contents.read(hash).toString()) as Row[]).map(
    ([name, mode, uid, gid, size, ino, mtimeMs, ctimeMs, bornMs, content, isRacy, left, attributes]) => ({
      name,
      mode,
      uid,
      gid,
      size,
      ino,
      mtimeMs,
      ctimeMs,
      bornMs,
      content,
      isRacy,
      left: left ?? undefined,
      attributes: attributes ?? undefined,
      below: undefined,
    }),
  );
}

/** The top of a stored checkpoint, which is in no listing. */
export function topOf(
  content: string,
  { mode = 0o700, uid = 0, gid = 0, mtimeMs, attributes }: Partial<State> = {},
): Entry {
  const stats = { mode: S_IFDIR | mode, uid, gid, size: 0, ino: 0, mtimeMs, ctimeMs: 0, birthtimeMs: 0 };
  return {
    ...entryOf("", stats as fs.Stats, 0),
    content,
    attributes,
  };
}

export function entriesIn(contents: Contents, folder: Entry | undefined): Entry[] {
  if (!folder || !isFolder(folder) || folder.left) return [];
  return folder.below ?? readListing(contents, folder.content);
}

/** `path` is relative to the folder. */
export function entryBelow(contents: Contents, folder: Entry | undefined, path: string): Entry | undefined {
  return path
    .split("/")
    .reduce((at, part) => entriesIn(contents, at).find(({ name }) => name === part), folder);
}

/** Takes all that a checkpoint needs out of `unused`. `visited` spares the folders that several share. */
export function markUsed(contents: Contents, top: string, unused: Set<string>, visited: Set<string>): void {
  if (visited.has(top) || !contents.has(top)) return;
  visited.add(top);
  unused.delete(top);
  let entries: Entry[];
  try {
    entries = readListing(contents, top);
  } catch {
    return;
  }
  for (const entry of entries) {
    if (isFolder(entry)) markUsed(contents, entry.content, unused, visited);
    else if (isFile(entry)) unused.delete(entry.content);
  }
}
