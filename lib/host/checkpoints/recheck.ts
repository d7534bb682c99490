// Nearly all of a later checkpoint's time goes here: one `lstat` of each known entry, to find those that need more.
import { orUndefined, succeeds } from "../files";
import { fromRaw } from "../tree/raw-path";
import type { Turns } from "../turns";
import { onDisk } from "../store/contents";
import { type Entry, isFile, isFolder } from "./listing";
import { mayBeRebuildable } from "./rebuildable";
import { looksSame, type Stamp, stampAt } from "./stamp";

const ENTRIES_IN_STEP = 1000;
const NOT_ASCII = /[\x80-\xff]/;

/** Of what a folder held at the last checkpoint. */
export interface Rechecked {
  /** Its entries that may have changed, or that hold one that may have. */
  suspects: Set<Entry> | undefined;
  // These count all that is below it.
  files: number;
  entries: number;
  bytes: number;
}

/** A name that is not UTF-8 is not found, and so is left to the survey. */
const asText = (raw: string): string => (NOT_ASCII.test(raw) ? fromRaw(raw) : raw);

function stampIfAny(path: string): Stamp | undefined {
  try {
    return stampAt(path);
  } catch {
    return undefined;
  }
}

class Recheck {
  readonly found = new Map<Entry, Rechecked>();
  /** The folder that the process was moved to. */
  at: string | undefined;

  constructor(private readonly mayMove: boolean) {}

  /** `isFixed` for an unchanged folder of git's objects, since git rewrites no file there in place. */
  *folder(path: string, folder: Entry, isFixed: boolean): Generator<void, Rechecked> {
    const below = folder.below!;
    const found: Rechecked = { suspects: undefined, files: 0, entries: below.length, bytes: 0 };
    const subfolders: Entry[] = [];
    for (let from = 0; from < below.length; from += ENTRIES_IN_STEP) {
      this.#step(path, below, from, isFixed, found, subfolders);
      yield;
    }
    for (const entry of subfolders) {
      const inner = `${path}/${asText(entry.name)}`;
      const inside = yield* this.folder(
        inner,
        entry,
        inner.includes("/.git/objects/") && !found.suspects?.has(entry),
      );
      // Whether such a folder is left out depends on files elsewhere.
      if (inside.suspects || mayBeRebuildable(entry.name)) (found.suspects ??= new Set()).add(entry);
      found.files += inside.files;
      found.entries += inside.entries;
      found.bytes += inside.bytes;
    }
    this.found.set(folder, found);
    return found;
  }

  #step(
    path: string,
    below: Entry[],
    from: number,
    isFixed: boolean,
    found: Rechecked,
    subfolders: Entry[],
  ): void {
    // The system finds a bare name in two thirds of the time of a full path, and Node has no `fstatat`.
    if (this.mayMove && this.at !== path && succeeds(() => process.chdir(path))) this.at = path;
    const prefix = this.at === path ? "" : `${path}/`;
    const end = Math.min(below.length, from + ENTRIES_IN_STEP);
    for (let index = from; index < end; index++) {
      const entry = below[index]!;
      const stamp = isFixed && isFile(entry) ? entry : stampIfAny(prefix + asText(entry.name));
      if (
        !stamp ||
        entry.isRacy ||
        entry.left ||
        !looksSame(entry, stamp) ||
        (isFolder(entry) && !entry.below)
      )
        (found.suspects ??= new Set()).add(entry);
      if (!isFolder(entry)) found.files++;
      else if (entry.below && isFolder(stamp)) subfolders.push(entry);
      if (isFile(entry)) found.bytes += onDisk(entry.size);
    }
  }
}

/** By each folder of the earlier tree that is in memory. The process is back in its own folder before other work runs. */
export async function recheck(
  path: string,
  top: Entry | undefined,
  turns: Turns,
): Promise<Map<Entry, Rechecked>> {
  const own = orUndefined(() => process.cwd());
  const check = new Recheck(own !== undefined && succeeds(() => process.chdir(own)));
  if (!top?.below) return check.found;
  const steps = check.folder(asText(path), top, false);
  for (;;) {
    try {
      // At least one step in each turn, however slow the machine.
      do {
        if (steps.next().done) return check.found;
      } while (!turns.isOver);
    } finally {
      if (check.at !== undefined && !succeeds(() => process.chdir(own!))) process.chdir("/");
      check.at = undefined;
    }
    await turns.rest();
  }
}
