// The snapshot by which an undo can be undone in turn.
import { basename, dirname } from "node:path";
import { sentenceOf } from "../errors";
import { readAttributes } from "../tree/attributes";
import { type Change, keepsContent } from "../tree/changes";
import { fromRaw, inRealFolder } from "../tree/raw-path";
import { inTurns } from "../turns";
import { onDisk } from "../store/contents";
import type { Hold, SnapshotStore } from "../store/store";

interface Restore {
  profile: string;
  swaps: Change[];
  /** The bytes, by hash, of what it writes that no snapshot holds. */
  made: Map<string, Buffer>;
  keepSeconds: number;
}

/** Adds the attributes to each state. */
function* keepReplaced(store: SnapshotStore, hold: Hold, replaced: Change[]): Generator<void> {
  for (const { path, before } of replaced) {
    yield inRealFolder(dirname(path), (named) => {
      const file = named(basename(path));
      before!.attributes = readAttributes(file);
      if (before!.kind !== "file" || store.contents.has(before!.content)) return;
      if (!store.fits(onDisk(before!.size))) store.assertRoom(onDisk(before!.size));
      if (store.contents.keep(file, before!.size)?.content !== before!.content)
        throw new Error(`${fromRaw(path)} was being changed while it was read.`);
      hold.contents.add(before!.content);
    });
  }
}

/** Call it before any file is touched. Gives why there is no snapshot, if there is none: the undo goes ahead anyway. */
export function keepRestore(
  store: SnapshotStore,
  id: string,
  { profile, swaps, made, keepSeconds }: Restore,
): Promise<string | undefined> {
  return store.holding(async (hold) => {
    const changes = swaps.map((swap) => ({ ...swap, before: swap.before && { ...swap.before } }));
    const replaced = changes.filter(
      (change) => change.before && change.before.kind !== "link" && !keepsContent(change),
    );
    for (const { before } of replaced) hold.contents.add(before!.content);
    try {
      store.assertRoom(0);
      await inTurns([keepReplaced(store, hold, replaced)]);
      for (const bytes of made.values()) hold.contents.add(store.keepRecord(bytes));
      store.contents.flush([...hold.contents]);
      const times = { takenAt: Date.now(), keepUntil: Date.now() + keepSeconds * 1000 };
      store.save(id, { profile, roots: [], files: changes.length, wrote: false, changes, ...times });
      return undefined;
    } catch (error) {
      return sentenceOf(error).slice(0, 2000);
    }
  });
}
