import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { AS_IT_IS, entryAt, orUndefined, succeeds, withOpen } from "../files";
import { writeAttributes } from "../tree/attributes";
import { changesTime, conflictsIn, type Group, keepsContent } from "../tree/changes";
import { bytesOf, fromRaw, inRealFolder, isRealFolder, type Named, namesIn, statAt } from "../tree/raw-path";
import type { State } from "../tree/tree";

const OWNER_MAY_CHANGE = 0o300;

/** Makes a new file with a state's content. */
export type Fill = (file: Buffer, state: State) => void;

export const writeNew = (file: Buffer, bytes: Uint8Array): void =>
  fs.writeFileSync(file, bytes, { flag: "wx", mode: 0o600 });

/** A read-only folder of the user's own is opened up for as long as the work takes. */
function changeIn(folder: string, work: (named: Named) => void, isDurable = true): void {
  inRealFolder(folder, (named, descriptor) => {
    const { mode, uid } = fs.fstatSync(descriptor);
    const isClosed =
      (mode & OWNER_MAY_CHANGE) !== OWNER_MAY_CHANGE && uid !== 0 && uid === process.getuid?.();
    if (isClosed) fs.fchmodSync(descriptor, mode | OWNER_MAY_CHANGE);
    try {
      work(named);
    } finally {
      if (isClosed) fs.fchmodSync(descriptor, mode);
    }
    if (isDurable) fs.fsyncSync(descriptor);
  });
}

/** Only root may give a file away. */
const ifPermitted = orUndefined;

/** As text, since Node takes a negative number for now. It cuts off at a microsecond, so half of one is added. */
const inSeconds = (ms: number): string => String(ms / 1000 + 5e-7);

/** Sets the mode of a file or folder, and its owner, modification time and attributes if they are given. */
function settle(
  path: string,
  { mode, uid, gid, mtimeMs, attributes }: Pick<State, "mode"> & Partial<State>,
): void {
  inRealFolder(dirname(path), (named) => {
    withOpen(named(basename(path)), AS_IT_IS, (descriptor) => {
      if (mtimeMs !== undefined) fs.futimesSync(descriptor, new Date(), inSeconds(mtimeMs));
      if (uid !== undefined) ifPermitted(() => fs.fchownSync(descriptor, uid, gid ?? -1));
      if (attributes) writeAttributes(named(basename(path)), attributes);
      if ((fs.fstatSync(descriptor).mode & 0o7777) !== mode) fs.fchmodSync(descriptor, mode);
      fs.fsyncSync(descriptor);
    });
  });
}

export function removeAll(path: string): void {
  const found = statAt(path);
  if (!found) return;
  if (found.isDirectory()) for (const name of [...namesIn(bytesOf(path))]) removeAll(join(path, name));
  const remove = found.isDirectory() ? fs.rmdirSync : fs.unlinkSync;
  changeIn(dirname(path), (named) => remove(named(basename(path))), false);
}

/** Where what is to come and what was there wait, beside the path. */
export function copiesOf(path: string, id: string, index: number): { new: string; old: string } {
  const stem = join(dirname(path), `.countersign-${id}-${index}`);
  return { new: `${stem}.new`, old: `${stem}.old` };
}

/**
 * Makes one group of changes. What is to come is built beside it under a hidden name and renamed into place, and what
 * was there waits under another. So going back needs no disk space, and the copies tell how far a crash got.
 */
export class Swap {
  readonly path: string;
  readonly #new: string;
  readonly #old: string;

  constructor(
    private readonly group: Group,
    id: string,
    index: number,
  ) {
    this.path = group.top.path;
    ({ new: this.#new, old: this.#old } = copiesOf(this.path, id, index));
  }

  /** `other` is someone else's work. Only for a swap that has been prepared. */
  state(): "before" | "after" | "other" {
    const isAt = (side: "before" | "after"): boolean => conflictsIn(this.group, side).length === 0;
    if (statAt(this.#new) && statAt(this.#old) && !statAt(this.path)) return "before";
    if (keepsContent(this.group.top) && !this.#awaitsTime() && isAt("after")) return "after";
    return isAt("before") ? "before" : isAt("after") ? "after" : "other";
  }

  /** Pauses after each entry, so that the caller can let other work in. */
  *prepare(fill: Fill): Generator<void> {
    if (keepsContent(this.group.top)) return;
    const entries = this.group.all.flatMap(({ path, after }) =>
      after ? [{ path: this.#new + path.slice(this.path.length), state: after }] : [],
    );
    for (const { path, state } of entries) {
      const make = (named: Named): void => {
        const made = named(basename(path));
        if (state.kind === "folder") return void fs.mkdirSync(made, 0o700);
        if (state.kind === "file") return fill(made, state);
        fs.symlinkSync(bytesOf(state.content), made);
        if (state.mtimeMs !== undefined) fs.lutimesSync(made, new Date(), inSeconds(state.mtimeMs));
        ifPermitted(() => fs.lchownSync(made, state.uid, state.gid));
      };
      yield changeIn(dirname(path), make, path === this.#new);
    }
    for (const { path, state } of entries.toReversed()) if (state.kind !== "link") yield settle(path, state);
  }

  forward(): void {
    const { before, after } = this.group.top;
    if (after && keepsContent(this.group.top)) return this.#settleAs(after);
    if (after && !statAt(this.#new)) throw new Error(`The copy made for ${fromRaw(this.path)} is gone.`);
    changeIn(dirname(this.path), (named) => {
      const [name, old] = [named(basename(this.path)), named(basename(this.#old))];
      if (entryAt(name)) {
        if (entryAt(old)) fs.unlinkSync(old);
        // With a second name for the old file, there is no moment at which a reader finds none.
        const staysInSight = before?.kind === "file" && after?.kind === "file" && tryLink(name, old);
        if (!staysInSight) fs.renameSync(name, old);
      }
      if (after) fs.renameSync(named(basename(this.#new)), name);
    });
  }

  /** Puts back what was there. False if this was changed, and someone else has changed it since. */
  back(): boolean {
    const { before, after } = this.group.top;
    if (before && keepsContent(this.group.top)) {
      if (this.state() === "after") this.#settleAs(before);
      return true;
    }
    const wasMade = this.#wasMade();
    if (wasMade && this.state() !== "after") return this.state() === "before";
    if (!wasMade && !statAt(this.#old)) return true;
    changeIn(dirname(this.path), (named) => {
      const [name, old] = [named(basename(this.path)), named(basename(this.#old))];
      if (wasMade && after) fs.renameSync(name, named(basename(this.#new)));
      if (entryAt(old) && !entryAt(name)) fs.renameSync(old, name);
    });
    return true;
  }

  /** Whether it has taken away what was there, and has not put it back. */
  isInEffect(): boolean {
    return this.#wasMade()
      ? this.state() !== "before"
      : !statAt(this.path) && statAt(this.#old) !== undefined;
  }

  /** Whether someone wrote to what was there, between the last look at it and its move aside. */
  tookTooMuch(): boolean {
    const moved = this.group.all.map((change) => ({
      ...change,
      path: this.#old + change.path.slice(this.path.length),
    }));
    return (
      statAt(this.#old) !== undefined && conflictsIn({ top: moved[0]!, all: moved }, "before").length > 0
    );
  }

  removeCopies(): void {
    if (isRealFolder(dirname(this.path))) for (const copy of [this.#old, this.#new]) removeAll(copy);
  }

  #wasMade(): boolean {
    return this.group.top.after ? !statAt(this.#new) : statAt(this.#old) !== undefined;
  }

  #settleAs({ mode, mtimeMs }: State): void {
    settle(this.path, { mode, ...(changesTime(this.group.top) && { mtimeMs }) });
  }

  /** A file system may keep a time less exactly than it was given, so any but the earlier one counts as set. */
  #awaitsTime(): boolean {
    const { top } = this.group;
    return changesTime(top) && statAt(this.path)?.mtimeMs === top.before?.mtimeMs;
  }
}

export const tryLink = (existing: Buffer, name: Buffer): boolean =>
  succeeds(() => fs.linkSync(existing, name));
