// The snapshot of a write that the companion makes itself.
import type { Kept } from "@/lib/core/api/companion-jobs";
import { messageOf } from "@/lib/core/errors";
import { describe } from "../undo/describe";
import { outermost, rootAt } from "../undo/locate";
import { fromRaw, toRaw } from "../undo/raw-path";
import type { Snapshots } from "../undo/snapshots";
import type { Entry } from "./journal";

export type Keeping = NonNullable<Entry["keeping"]>;

/** `own` are the folders that an undo leaves in place. Gives why there is no snapshot, if there is none. */
export function keepBefore(
  snapshots: Snapshots,
  entry: Entry,
  keeping: Keeping,
  own: string[],
): string | undefined {
  const { snapshotId, keepSeconds, except } = keeping;
  try {
    const paths = [
      ...entry.steps.map(({ path }) => path).filter((path) => path !== except),
      ...entry.emptiedFolders,
    ];
    const roots = outermost(paths.map((path) => rootAt(toRaw(path), false, own)));
    // One from an attempt that was cut short may be out of date.
    snapshots.store.remove(snapshotId);
    snapshots.take(snapshotId, { roots, gaps: [] }, { profile: entry.profile, keepSeconds, wrote: true });
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** After a crash this comes late, so it checks that what it finds is the write and nothing else. */
export function keepAfter(snapshots: Snapshots, { profile, steps }: Entry, keeping: Keeping): Kept {
  const { snapshotId, keepSeconds, whyNot, except } = keeping;
  try {
    if (whyNot) throw new Error(whyNot);
    const changes = snapshots.readBack(snapshotId, profile, keepSeconds);
    const written = new Map(
      steps
        .filter((step) => step.path !== except && (step.before !== step.after || step.mode !== undefined))
        .map((step) => [step.path, step.after]),
    );
    const files = changes.filter(({ before, after }) => (after ?? before)?.kind !== "folder");
    if (
      files.length === written.size &&
      files.every(({ path, after }) => written.get(fromRaw(path)) === (after?.content ?? null))
    ) {
      return { differences: describe(changes) };
    }
    throw new Error("Someone else changed the same files before they were read back.");
  } catch (error) {
    return { whyNot: messageOf(error).slice(0, 2000) };
  }
}
