// What an undo would do now, and what is in its way.
import { Refusal } from "@/lib/core/refusal";
import type { Differences } from "@/lib/core/undo/types";
import { databaseConflicts } from "../checkpoints/databases";
import { partOf } from "../git/parts";
import { gitSteps } from "../git/steps";
import { type Manifest, usable } from "../store/manifest";
import type { SnapshotStore } from "../store/store";
import { type Change, type Conflict, conflictsIn, groupsOf, inOrder } from "../tree/changes";
import { isSame, LATER_SCALE, Tally } from "../tree/tree";
import type { Coverage } from "../undo/coverage";
import { show, textNoter } from "../undo/show";
import { stepsToUndo } from "./steps";

interface UndoPlan {
  steps: Change[];
  differences: Differences;
  /** The bytes, by hash, of what is written that no snapshot holds. */
  made: Map<string, Buffer>;
}

/** The first release took every difference within a folder for the action's. Only these are safe to take back. */
function isNamedOrDeleted({ path, after }: Change, { roots }: Manifest): boolean {
  return !after || roots.some((root) => root.path === path);
}

/** What a restore would take back, if it is all still within the companion's reach. */
export function changesOf(
  store: SnapshotStore,
  id: string,
  coverage: Coverage,
): { changes: Change[]; readAt?: number } {
  const manifest = usable(store.read(id), coverage.profile.path);
  const { changes, wrote, takenAt, readAt } = manifest;
  if (!changes) throw new Refusal("conflict", "What the action left was never read back.");
  if (!wrote && !takenAt && !changes.every((change) => isNamedOrDeleted(change, manifest)))
    throw new Refusal(
      "conflict",
      "Its snapshot is from before an upgrade, and cannot tell its changes from other people's.",
    );
  coverage.assertCovers(changes, wrote);
  return { changes, readAt };
}

/** `listed` are shown besides, but neither compared nor taken back. */
export function planUndo(
  store: SnapshotStore,
  id: string,
  chosen: Change[],
  readAt = Infinity,
  listed: Change[] = [],
): UndoPlan {
  const files = stepsToUndo(chosen.filter(({ git }) => !git));
  const git = gitSteps(
    chosen.filter((change) => change.git),
    (state) => store.contentOf(id, state),
  );
  const left = new Map(files.map(({ path, after }) => [path, after]));
  const noteText = textNoter((path, state) => !isSame(state, left.get(path)));
  const tally = new Tally(LATER_SCALE);
  const steps = inOrder([...files, ...git.steps]).map(({ needsTick: _isTicked, ...step }) => step);
  const conflicts: Conflict[] = [
    ...groupsOf(files).flatMap((group) => conflictsIn(group, "after", tally, noteText)),
    ...databaseConflicts(files, readAt),
    // With nothing else to take back, a branch that has moved on is all there is to say.
    ...(steps.every((step) => step.git && !partOf(step.path))
      ? git.stays.map((change) => ({ ...change, now: null }))
      : []),
  ];
  return { steps, made: git.made, differences: show(store, id, [...steps, ...listed], conflicts, git.stays) };
}
