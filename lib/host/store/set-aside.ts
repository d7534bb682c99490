// What an undo removes or overwrites may be the only copy: a script can have moved it there from anywhere.
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { removeAll, tryLink } from "../commit/swap";
import { type CompanionFolder, type Owner, setAsideFolder } from "../companion/folder";
import { sentenceOf } from "../errors";
import { AS_IT_IS, createFolder, entryAt, orUndefined, removeIfEmpty, withOpen } from "../files";
import { type Change, keepsContent } from "../tree/changes";
import { digestOf } from "../tree/digest";
import { bytesOf, fromRaw, inRealFolder, isRealFolder, namesIn, statAt, toRaw } from "../tree/raw-path";
import type { State } from "../tree/tree";
import { onDisk } from "./contents";

const DAY_MS = 86_400_000;
const CHANGED = "Someone else changed it during the undo.";

/** The files and links that the action left, but for empty files and whatever the undo puts back somewhere. */
function lostBy(all: Change[]): { path: string; state: State }[] {
  const changes = all.filter((change) => !keepsContent(change) && !change.git);
  const keyOf = ({ kind, content }: State): string => `${kind} ${content}`;
  const restored = new Set(changes.flatMap(({ before }) => (before ? [keyOf(before)] : [])));
  return changes.flatMap(({ path, after: state }) =>
    state && (state.kind === "link" || state.size > 0) && !restored.has(keyOf(state))
      ? [{ path, state }]
      : [],
  );
}

/** With the folders that lead to each file. */
export function bytesToSetAside(changes: Change[]): number {
  const folders = new Set<string>();
  let bytes = 0;
  for (const { path, state } of lostBy(changes)) {
    bytes += onDisk(state.size || 1);
    for (let above = dirname(path); !folders.has(above); above = dirname(above)) folders.add(above);
  }
  return bytes + folders.size * onDisk(1);
}

function bytesBelow(path: string): number {
  const stats = statAt(path);
  const names = stats?.isDirectory() ? (orUndefined(() => [...namesIn(bytesOf(path))]) ?? []) : [];
  const own = stats ? onDisk((stats.isFile() && stats.size) || 1) : 0;
  return names.reduce((sum, name) => sum + bytesBelow(join(path, name)), own);
}

/** A second name takes no room and no time. On another disk it has to be a copy. */
function duplicate(path: string, state: State, copy: Buffer, owner: Owner): void {
  if (state.kind === "link") return fs.symlinkSync(bytesOf(state.content), copy);
  inRealFolder(dirname(path), (named) => {
    const original = named(basename(path));
    if (tryLink(original, copy)) return;
    if (!entryAt(original)?.isFile()) throw new Error(CHANGED);
    fs.copyFileSync(original, copy, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
    if (digestOf(copy, state.size)?.content !== state.content) throw new Error(CHANGED);
    if (owner.uid !== process.getuid?.()) fs.chownSync(copy, owner.uid, owner.gid);
    fs.chmodSync(copy, state.mode & 0o777);
    withOpen(copy, AS_IT_IS, fs.fsyncSync);
  });
}

/** A folder for each undo, with plain files under their full paths, so that getting one back needs only `cp`. */
export class SetAside {
  readonly #root: string;
  /** By undo. */
  #measured?: Map<string, number>;
  /** By undo, until it has ended. */
  readonly #reserved = new Map<string, number>();

  constructor(private readonly companion: CompanionFolder) {
    this.#root = toRaw(setAsideFolder(companion));
  }

  get bytes(): number {
    this.#measured ??= new Map(this.#ids().map((id) => [id, bytesBelow(join(this.#root, id))]));
    let bytes = 0;
    for (const [id, each] of this.#measured) if (!this.#reserved.has(id)) bytes += each;
    for (const each of this.#reserved.values()) bytes += each;
    return bytes;
  }

  /** Their owner may have deleted some, to make room. */
  measureAnew(): void {
    this.#measured = undefined;
  }

  reserve(id: string, bytes: number): void {
    this.#reserved.set(id, bytes);
  }

  /** Changes none of the user's files. Pauses after each, so that the caller can let other work in. */
  *keep(id: string, changes: Change[]): Generator<void> {
    const folders = new Set<string>();
    for (const { path, state } of lostBy(changes)) {
      const copy = join(this.#root, id, path);
      try {
        this.#makeFolder(dirname(copy), folders);
        inRealFolder(dirname(copy), (named) =>
          duplicate(path, state, named(basename(copy)), this.companion.owner),
        );
      } catch (error) {
        throw new Refusal(
          "unavailable",
          `A copy of ${fromRaw(path)} could not be kept. ${sentenceOf(error, fromRaw(path))}`,
        );
      }
      yield;
    }
    for (const folder of folders)
      yield inRealFolder(folder, (_named, descriptor) => fs.fsyncSync(descriptor));
  }

  /** Starts the days, once the undo is done. Nothing if it took nothing away. */
  report(id: string): { folder: string; days: number } | undefined {
    const folder = join(this.#root, id);
    this.#reserved.delete(id);
    if (!isRealFolder(folder)) return undefined;
    this.#measured?.set(id, bytesBelow(folder));
    fs.lutimesSync(bytesOf(folder), new Date(), new Date());
    return { folder: fromRaw(folder), days: UNDO_LIMITS.setAsideDays };
  }

  discard(id: string): void {
    this.#reserved.delete(id);
    this.#measured?.delete(id);
    if (!isRealFolder(this.#root)) return;
    removeAll(join(this.#root, id));
    removeIfEmpty(fromRaw(this.#root));
  }

  prune(isUnfinished: (id: string) => boolean): void {
    const oldest = Date.now() - UNDO_LIMITS.setAsideDays * DAY_MS;
    for (const id of this.#ids()) {
      const isOld = (statAt(join(this.#root, id))?.mtimeMs ?? Infinity) < oldest;
      if (isOld && /^[0-9a-f-]{36}$/i.test(id) && !isUnfinished(id)) this.discard(id);
    }
  }

  #ids(): string[] {
    return isRealFolder(this.#root) ? [...namesIn(bytesOf(this.#root))] : [];
  }

  /** `seen` gathers every folder that may have gained a name. */
  #makeFolder(folder: string, seen: Set<string>): void {
    if (seen.has(folder)) return;
    if (folder !== dirname(this.#root)) {
      this.#makeFolder(dirname(folder), seen);
      const ownership = { ...this.companion.owner, mode: 0o700 };
      if (!statAt(folder))
        inRealFolder(dirname(folder), (named) => createFolder(named(basename(folder)), ownership));
    }
    seen.add(folder);
  }
}
