// Calls that are under way in one place at once, so that the changes of one could be taken for the other's.
import { isWithin } from "../paths";
import type { SnapshotStore } from "../store/store";
import type { Root } from "../tree/tree";
import { endOf } from "./attribution";
import { can, type Claim, type Claims } from "./claims";

/** Where and since when a call is at work. */
export interface Run {
  profile: string;
  takenAt: number;
  /** The workspaces in which it has a step whose targets are not known. */
  unknownIn: string[];
  paths: string[];
  mayDelete: boolean;
}

interface Taken {
  profile: string;
  takenAt?: number;
  roots: Root[];
  claims?: Claim[];
  checkpoints?: { folder: string; isUnknown: boolean }[];
}

export function runOf({ profile, takenAt = 0, roots, claims, checkpoints = [] }: Taken): Run {
  return {
    profile,
    takenAt,
    unknownIn: checkpoints.flatMap(({ folder, isUnknown }) => (isUnknown ? folder : [])),
    paths: [...roots.map(({ path }) => path), ...checkpoints.map(({ folder }) => folder)],
    mayDelete: checkpoints.length > 0 || !claims || can(claims, "delete"),
  };
}

/** An agent's own edits, as a script makes through its tools, put none of the script's deletions in doubt. */
function couldBeTakenFor(other: Run, own: Run): boolean {
  const meets = (folder: string): boolean =>
    other.paths.some((path) => isWithin(path, folder) || isWithin(folder, path));
  return (other.mayDelete || other.profile !== own.profile) && own.unknownIn.some(meets);
}

/** Marks the snapshots whose read-back would take a coming change for their own action's. */
export function overtake(store: SnapshotStore, claims: Claims, by?: string): void {
  for (const [id, { open }] of store.manifests.listed)
    if (open?.claims.meets(claims)) markOvertaken(store, id, by);
}

/** A checkpoint can do without the snapshot beside it, since it asks for a tick where it is in doubt. */
function markOvertaken(store: SnapshotStore, id: string, overtakenBy?: string): void {
  const manifest = store.read(id);
  if (!manifest) return;
  const marked = manifest.checkpoints
    ? { roots: [], claims: [], before: [] }
    : { before: undefined, changes: [], overtaken: true };
  store.save(id, { ...manifest, ...marked, ...(overtakenBy && { overtakenBy }) });
}

/** A later call's snapshot is as useless as the one that it overtook, if that call was still running. */
export function overtakeInTurn(store: SnapshotStore, later: string, endedAt = Infinity): void {
  if (endedAt >= (store.read(later)?.takenAt ?? Infinity)) markOvertaken(store, later);
}

/** Tells the checkpoints that are still open of another call, or an undo, that ran until `endedAt`. */
export function noteRun(store: SnapshotStore, run: Run, endedAt = Date.now(), ownId?: string): void {
  for (const [id, { open }] of store.manifests.listed) {
    if (id === ownId || !open || open.run.takenAt > endedAt || !couldBeTakenFor(run, open.run)) continue;
    const manifest = store.read(id);
    if (manifest && run.takenAt < (manifest.sharedFrom ?? Infinity))
      store.save(id, { ...manifest, sharedFrom: run.takenAt });
  }
}

/** Whether another call was under way in a workspace while this one was. */
export function wasShared(store: SnapshotStore, id: string, endedAt: number | undefined): boolean {
  const { listed } = store.manifests;
  const own = listed.get(id)?.open?.run;
  if (!own) return false;
  const end = endOf(own.takenAt, endedAt) ?? Date.now();
  const others = [...listed].flatMap(([other, { open }]) => (other === id ? [] : (open?.run ?? [])));
  return (
    (store.read(id)?.sharedFrom ?? Infinity) <= end ||
    others.some((run) => run.takenAt <= end && couldBeTakenFor(run, own))
  );
}
