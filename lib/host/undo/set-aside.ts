// What an undo removes or overwrites may be the only copy: a script can have moved it there from anywhere.
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf, messageOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { removeAll, tryLink } from "../commit/swap";
import { type CompanionFolder, type Owner, setAsideFolder } from "../companion/folder";
import { AS_IT_IS, createFolder, entryAt, removeIfEmpty, withOpen } from "../files";
import { type Change, keepsContent } from "../tree/changes";
import { digestOf } from "../tree/digest";
import { bytesOf, fromRaw, inRealFolder, isRealFolder, namesIn, statAt, toRaw } from "../tree/raw-path";
import type { State } from "../tree/tree";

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

  constructor(private readonly companion: CompanionFolder) {
    this.#root = toRaw(setAsideFolder(companion));
  }

  /** Changes none of the user's files. Pauses after each, so that the caller can let other work in. */
  *keep(id: string, changes: Change[]): Generator<void> {
    this.discard(id);
    const folders = new Set<string>();
    for (const { path, state } of lostBy(changes)) {
      const copy = join(this.#root, id, path);
      try {
        this.#makeFolder(dirname(copy), folders);
        inRealFolder(dirname(copy), (named) =>
          duplicate(path, state, named(basename(copy)), this.companion.owner),
        );
      } catch (error) {
        const cause = codeOf(error) === "ENOSPC" ? "The disk is full." : messageOf(error);
        throw new Refusal("unavailable", `A copy of ${fromRaw(path)} could not be kept. ${cause}`);
      }
      yield;
    }
    for (const folder of folders)
      yield inRealFolder(folder, (_named, descriptor) => fs.fsyncSync(descriptor));
  }

  /** Starts the days, once the undo is done. Nothing if it took nothing away. */
  report(id: string): { folder: string; days: number } | undefined {
    const folder = join(this.#root, id);
    if (!isRealFolder(folder)) return undefined;
    fs.lutimesSync(bytesOf(folder), new Date(), new Date());
    return { folder: fromRaw(folder), days: UNDO_LIMITS.setAsideDays };
  }

  discard(id: string): void {
    if (!isRealFolder(this.#root)) return;
    removeAll(join(this.#root, id));
    removeIfEmpty(fromRaw(this.#root));
  }

  prune(isUnfinished: (id: string) => boolean): void {
    if (!isRealFolder(this.#root)) return;
    const oldest = Date.now() - UNDO_LIMITS.setAsideDays * DAY_MS;
    for (const id of [...namesIn(bytesOf(this.#root))]) {
      const isOld = (statAt(join(this.#root, id))?.mtimeMs ?? Infinity) < oldest;
      if (isOld && /^[0-9a-f-]{36}$/i.test(id) && !isUnfinished(id)) this.discard(id);
    }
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
