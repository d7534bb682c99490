// Reads what is at some paths, following no link.
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { codeOf } from "@/lib/core/errors";
import { groupBy } from "@/lib/core/group";
import { Refusal } from "@/lib/core/refusal";
import { groupDigits } from "@/lib/core/text/words";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { entryAt } from "../files";
import { readAttributes } from "./attributes";
import { type Digest, digestOf } from "./digest";
import { fromRaw, inRealFolder, isRealFolder, type Named, namesIn } from "./raw-path";

/** What a commit keeps beside a file while it works. */
export const WORKING_COPY = /^\.countersign-[0-9a-f-]{36}-\d+\.(?:new|old)$/;

export const stateSchema = z.object({
  /** `special` is a pipe, a socket or a device. */
  kind: z.enum(["file", "folder", "link", "special"]),
  mode: z.int(),
  uid: z.int(),
  gid: z.int(),
  size: z.int(),
  /** A file's SHA-256, or a link's raw target. Empty for a file that was not read. */
  content: z.string(),
  mtimeMs: z.number().optional(),
  ctimeMs: z.number().optional(),
  /** When it was made, or 0 where the file system does not say. */
  bornMs: z.number().optional(),
  /** Extended ones, of what a snapshot may have to bring back. */
  attributes: z.record(z.string(), z.string()).optional(),
  /** Where a snapshot of the first release keeps the file's bytes. */
  offset: z.int().optional(),
  text: z.string().optional(),
  /** It is a copy of a credential file. */
  isSecret: z.boolean().optional(),
});
export type State = z.output<typeof stateSchema>;

export const rootSchema = z.object({
  path: z.string().startsWith("/"),
  deep: z.boolean(),
  except: z.array(z.string()).optional(),
});
/** A raw, real path. A `deep` one includes all that is below it, but for the folders in `except`. */
export type Root = z.output<typeof rootSchema>;

/** By raw path. What is not in it is absent. */
export type Tree = Map<string, State>;

/** Owners and times do not count: a restore cannot always put back the first, and the second are nobody's work. */
export function isSame(first: State | null | undefined, second: State | null | undefined): boolean {
  return first?.kind === second?.kind && first?.content === second?.content && first?.mode === second?.mode;
}

/** Counts what is read, and refuses as soon as it is too much. */
export class Tally {
  files = 0;
  folders = 0;
  bytes = 0;

  /** What an action leaves may be larger than what it found, and is only hashed, so it has a greater `scale`. */
  constructor(private readonly scale = 1) {}

  add(stats: fs.Stats): void {
    if (stats.isDirectory()) this.folders++;
    else this.files++;
    if (stats.isFile()) this.bytes += stats.size;
    const [most, mostBytes] = [
      UNDO_LIMITS.snapshotFiles * this.scale,
      UNDO_LIMITS.snapshotBytes * this.scale,
    ];
    if (this.bytes > mostBytes) this.#refuse(`${groupDigits(mostBytes / 2 ** 20)} MiB`);
    if (this.files > most) this.#refuse(`${groupDigits(most)} files`);
    if (this.folders > most) this.#refuse(`${groupDigits(most)} folders`);
  }

  #refuse(limit: string): never {
    throw new Refusal("too_large", `It involves more than ${limit}, which is the limit for an undo.`);
  }
}

export interface Found {
  path: string;
  stats: fs.Stats;
  /** Good only during the visit. */
  handle: Buffer;
}

/** Visits a folder before what it holds. */
export function walk(roots: Root[], tally: Tally, visit: (found: Found) => void): void {
  const folders: string[] = [];
  const skipped = new Set(roots.flatMap(({ except = [] }) => except));
  const look = (path: string, named: Named, deep: boolean): void => {
    if (skipped.has(path)) return;
    const handle = named(basename(path));
    const stats = entryAt(handle);
    if (!stats) return;
    tally.add(stats);
    unlessGone(() => visit({ path, stats, handle }));
    if (deep && stats.isDirectory()) folders.push(path);
  };
  for (const [folder, inside] of groupBy(roots, ({ path }) => dirname(path))) {
    if (isRealFolder(folder))
      inRealFolder(folder, (named) => inside.forEach(({ path, deep }) => look(path, named, deep)));
  }
  for (const folder of folders) {
    unlessGone(() =>
      inRealFolder(folder, (named) => {
        for (const name of namesIn(named(".")))
          if (!WORKING_COPY.test(name)) look(join(folder, name), named, true);
      }),
    );
  }
}

/** Others go on working while a tree is read, as git does with its locks. */
function unlessGone(read: () => void): void {
  try {
    read();
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
}

function kindOf(stats: fs.Stats): State["kind"] {
  if (stats.isFile()) return "file";
  return stats.isDirectory() ? "folder" : stats.isSymbolicLink() ? "link" : "special";
}

/** Without its content. */
export function stateOf(stats: fs.Stats): State {
  const { uid, gid, mtimeMs, ctimeMs } = stats;
  const [kind, size] = [kindOf(stats), stats.isFile() ? stats.size : 0];
  return {
    kind,
    mode: kind === "link" ? 0 : stats.mode & 0o7777,
    uid,
    gid,
    size,
    content: "",
    mtimeMs,
    ctimeMs,
    bornMs: stats.birthtimeMs,
  };
}

/** `onFile` is given each file that `isRead`, with its bytes if it is small, and may add to its state. */
export function readTree(
  roots: Root[],
  tally: Tally,
  onFile?: (path: string, state: State, bytes: Buffer | undefined) => void,
  isRead: (path: string, state: State) => boolean = () => true,
  /** Keeps each file that is read. Its attributes are then noted too. */
  keep?: (file: Buffer, size: number) => Digest | undefined,
): Tree {
  const tree: Tree = new Map();
  walk(roots, tally, ({ path, stats, handle }) => {
    const state = stateOf(stats);
    if (state.kind === "link") state.content = fs.readlinkSync(handle, "latin1");
    else if (keep && isRead(path, state)) state.attributes = readAttributes(handle);
    if (state.kind === "file" && isRead(path, state)) {
      const digest = (keep ?? digestOf)(handle, stats.size);
      if (!digest) throw new Refusal("conflict", `${fromRaw(path)} was being changed while it was read.`);
      [state.content, state.size] = [digest.content, digest.size];
      // It may have been written between the look and the read.
      state.ctimeMs = entryAt(handle)?.ctimeMs;
      onFile?.(path, state, digest.bytes);
    }
    tree.set(path, state);
  });
  return tree;
}

/** Enough for all that a checkpoint holds. */
export const LATER_SCALE = UNDO_LIMITS.checkpointEntries / UNDO_LIMITS.snapshotFiles;
