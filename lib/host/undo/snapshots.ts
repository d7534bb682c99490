// The life of a snapshot up to its restore. Each method throws what stops it, and changes none of the user's files.
import fs from "node:fs";
import { dirname } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { groupDigits } from "@/lib/core/text/words";
import { type Differences, UNDO_LIMITS } from "@/lib/core/undo/types";
import type { Attributed } from "../checkpoints/attribute";
import { databaseConflicts } from "../checkpoints/databases";
import { namePaths } from "../checkpoints/locate";
import { rebuildableTest } from "../checkpoints/rebuildable";
import { orUndefined, succeeds } from "../files";
import { partOf } from "../git/parts";
import { gitSteps } from "../git/steps";
import { isWritable } from "../paths";
import { canKeepAttributes } from "../tree/attributes";
import { attribute, duringCall, endOf, type Timing } from "./attribution";
import { type Change, type Conflict, conflictsIn, groupsOf, inOrder } from "../tree/changes";
import { SMALL_BYTES } from "../tree/digest";
import { can, type Claim, type Claims, fingerprintOf } from "./claims";
import { onDisk } from "./contents";
import type { Coverage } from "./coverage";
import { describe, LARGEST_TEXT_BYTES, textOf } from "./describe";
import type { Located } from "./locate";
import type { LostWork } from "./lost-work";
import { runOf } from "./runs";
import { stepsToUndo } from "./steps";
import { isPredicted, matchPrediction } from "./predictions";
import { bytesOf, fromRaw, statAt } from "../tree/raw-path";
import { claimsOf, type Manifest } from "./manifest";
import type { SnapshotStore } from "./store";
import { isSame, LATER_SCALE, readTree, type State, stateOf, Tally, type Tree, walk } from "../tree/tree";

/** Roughly what one entry adds to a manifest. */
const ENTRY_BYTES = 300;
/** How many changed files have their text noted, in case they come to be in conflict. */
const TEXTS_NOTED = 200;

export interface Surveyed {
  files: number;
  leftOut?: string;
}

export interface ReadBack {
  changes: Change[];
  leftAlone?: string;
  lostWork?: LostWork;
}

interface Outcome {
  /** The call's end, if its adapter told it. */
  endedAt?: number;
  fromCheckpoints?: Attributed;
  findLost?(changes: Change[]): LostWork | undefined;
}

/** What an undo would do now. */
export interface UndoPlan {
  steps: Change[];
  differences: Differences;
  /** The bytes, by hash, of what is written that no snapshot holds. */
  made: Map<string, Buffer>;
}

const until = (keepSeconds: number): number => Date.now() + keepSeconds * 1000;

/** A restore works by renaming, and can open up a folder of its own for that. */
function canReplace(path: string): boolean {
  const folder = statAt(dirname(path));
  return !folder || folder.uid === process.getuid?.() || isWritable(bytesOf(dirname(path)));
}

function textNoter(isWanted: (path: string, state: State) => boolean) {
  let noted = 0;
  return (path: string, state: State, bytes: Buffer | undefined): void => {
    if (isWanted(path, state) && noted++ < TEXTS_NOTED) state.text = textOf(path, bytes);
  };
}

/** Of a file whose content the call cannot change, only the mode is noted. */
const needsContent = (claims: Claims, path: string, found: State | undefined): boolean =>
  can(claims.at(path, found), "delete", "create", "content", "times");

/** Notes what each copy or move will leave, while its source is still there. */
function withSources(claims: Claim[], kept: Tree): Claim[] {
  const unread = claims.flatMap(({ from }) =>
    from && !kept.get(from)?.content ? { path: from, deep: false } : [],
  );
  const read = readTree(unread, new Tally());
  return claims.map(({ from, ...claim }) => {
    const source = from && (read.get(from) ?? kept.get(from));
    return source ? { ...claim, leaves: [fingerprintOf(source)] } : claim;
  });
}

function whyLeft(doubtful: string[], unkept: string[]): string | undefined {
  const sentences = [
    doubtful.length > 0 && `An undo leaves ${namePaths(doubtful)}, which someone else may have changed too.`,
    unkept.length > 0 && `An undo leaves ${namePaths(unkept)}, of which no copy was kept.`,
  ];
  return sentences.filter(Boolean).join(" ") || undefined;
}

/** Where both saw a change, the snapshot knows better whose it is. */
function together(named: Omit<Attributed, "unkept">, found: Attributed | undefined): ReadBack {
  const byPath = new Map(
    [...(found?.changes ?? []), ...named.changes].map((change) => [change.path, change]),
  );
  const isLeft = (path: string): boolean => !byPath.has(path);
  const doubtful = [...named.doubtful, ...(found?.doubtful ?? [])].filter(isLeft);
  return {
    changes: inOrder([...byPath.values()]),
    leftAlone: whyLeft(doubtful, found?.unkept.filter(isLeft) ?? []),
  };
}

/** The first release took every difference within a folder for the action's. Only these are safe to take back. */
function isNamedOrDeleted({ path, after }: Change, { roots }: Manifest): boolean {
  return !after || roots.some((root) => root.path === path);
}

function usable(manifest: Manifest | undefined, profile: string): Manifest {
  if (manifest?.profile !== profile) {
    throw new Refusal("not_found", "The agent's machine no longer has the copy that it kept.");
  }
  if (manifest.overtaken) {
    throw new Refusal(
      "conflict",
      "Another change to the same files was under way at the same time, so the two cannot be told apart.",
    );
  }
  return manifest;
}

export class Snapshots {
  /** Those taken since the companion last connected, and not yet read back. */
  readonly #sinceConnecting = new Set<string>();

  constructor(readonly store: SnapshotStore) {}

  /** The console was out of reach, so the outcome of any call under way may have had to wait. */
  reconnected(): void {
    this.#sinceConnecting.clear();
  }

  /** Reads no file, so it is quick however much is over the limit. */
  survey(located: Located): Surveyed {
    const { roots, gaps } = located;
    const claims = claimsOf(located);
    const tally = new Tally();
    let leftOut = gaps[0];
    let [bytes, rebuildable] = [0, 0];
    const canBeRebuilt = rebuildableTest();
    walk(roots, tally, ({ path, stats, handle }) => {
      if (stats.isSymbolicLink() || !needsContent(claims, path, stateOf(stats))) return;
      if (stats.isFile()) bytes += onDisk(stats.size);
      if (stats.isFile() && canBeRebuilt(dirname(path)) && ++rebuildable > UNDO_LIMITS.rebuildableFiles) {
        throw new Refusal(
          "too_large",
          `It involves more than ${groupDigits(UNDO_LIMITS.rebuildableFiles)} files in dependency or build folders, which would have to be made again.`,
        );
      }
      if (!stats.isFile() && !stats.isDirectory()) {
        leftOut ??= `${fromRaw(path)} is a pipe, socket or device, which cannot be brought back.`;
      } else if (!succeeds(() => fs.accessSync(handle, fs.constants.R_OK))) {
        throw new Refusal(
          "forbidden",
          `The companion may not read ${fromRaw(path)}, so it cannot keep a copy.`,
        );
      } else if (stats.isFile() && stats.nlink > 1) {
        leftOut ??= `${fromRaw(path)} has other names (hard links). It would come back as a file of its own, and they would stay as the action left them.`;
      } else if (!canKeepAttributes(handle)) {
        leftOut ??= `${fromRaw(path)} would come back without any extended attributes or ACL, which cannot be read there.`;
      }
    });
    const closed = roots.find(({ path }) => !canReplace(path));
    if (closed) {
      throw new Refusal("forbidden", `The companion may not write in ${fromRaw(dirname(closed.path))}.`);
    }
    this.store.assertRoom(bytes + ENTRY_BYTES * (tally.files + tally.folders));
    return { files: Math.max(tally.files, located.otherFiles ?? 0), leftOut };
  }

  /** Asked again, it keeps the first: the action may have begun. */
  take(
    id: string,
    located: Located,
    {
      keepSeconds,
      ...about
    }: Pick<Manifest, "profile" | "wrote" | "checkpoints" | "git"> & { keepSeconds: number },
  ): Surveyed {
    const earlier = this.store.read(id);
    if (earlier) return { files: earlier.files, leftOut: earlier.leftOut };
    const { roots } = located;
    const takenAt = Date.now();
    const claims = claimsOf({ ...located, takenAt });
    try {
      // The action may go ahead even if this fails.
      this.store.overtake(claims, id);
      const surveyed = this.survey(located);
      const { contents } = this.store;
      const before = readTree(
        roots,
        new Tally(),
        undefined,
        (path, state) => needsContent(claims, path, state),
        (file, size) => contents.keep(file, size),
      );
      contents.flush([...before.values()].map(({ content }) => content));
      this.store.save(id, {
        ...surveyed,
        ...about,
        roots,
        claims: withSources(claims.all, before),
        takenAt,
        keepUntil: until(keepSeconds),
        before: [...before],
      });
      this.#sinceConnecting.add(id);
      return surveyed;
    } catch (error) {
      this.store.remove(id);
      throw error;
    }
  }

  timingOf(id: string, { takenAt }: Manifest, endedAt: number | undefined): Timing {
    return {
      takenAt: takenAt ?? 0,
      endedAt: takenAt && endedAt,
      wasConnected: this.#sinceConnecting.has(id),
    };
  }

  /** Asked again, it gives what it found the first time. */
  readBack(
    id: string,
    profile: string,
    keepSeconds: number,
    { endedAt, fromCheckpoints, findLost }: Outcome = {},
  ): ReadBack {
    const stored = this.store.read(id);
    const timing = stored && this.timingOf(id, stored, endedAt);
    this.#sinceConnecting.delete(id);
    if (stored?.overtakenBy) this.#overtakeInTurn(stored.overtakenBy, endedAt);
    if (stored && !stored.readAt) this.store.noteRun(runOf(stored), endOf(timing!.takenAt, endedAt), id);
    const manifest = usable(stored, profile);
    if (manifest.changes)
      return { changes: manifest.changes, leftAlone: manifest.leftAlone, lostWork: manifest.lostWork };
    const { roots, wrote } = manifest;
    const [before, claims] = [new Map(manifest.before), claimsOf(manifest)];
    const noteText = textNoter((path, state) => !isSame(state, before.get(path)));
    const isRead = (path: string): boolean => needsContent(claims, path, before.get(path));
    const matches = new Map<string, ReturnType<typeof matchPrediction>>();
    const onFile = (path: string, state: State, bytes: Buffer | undefined): void => {
      const was = before.get(path);
      if (claims.at(path, was).some(({ isSecret }) => isSecret)) state.isSecret = true;
      else noteText(path, state, bytes);
      const own = claims.at(path, was).filter(isPredicted);
      if (own.length === 0 || was?.content === state.content) return;
      const found =
        was?.kind !== "file" ? null : was.size > SMALL_BYTES ? undefined : this.store.contentOf(id, was);
      matches.set(path, matchPrediction(own, profile, path, found, bytes));
    };
    const after = readTree(roots, new Tally(LATER_SCALE), onFile, isRead);
    // The companion checks its own writes by their content.
    const isInTime = wrote ? () => true : duringCall(timing!);
    const isBelieved = (path: string, state: State): boolean =>
      matches.get(path) === "same" || (matches.get(path) !== "other" && isInTime(state));
    const found = together(attribute(before, after, claims, isBelieved), fromCheckpoints);
    found.lostWork = orUndefined(() => findLost?.(found.changes));
    const spent = { before: undefined, claims: undefined, checkpoints: undefined, git: undefined };
    this.store.save(id, {
      ...manifest,
      ...spent,
      ...found,
      readAt: Date.now(),
      keepUntil: until(keepSeconds),
    });
    return found;
  }

  /** A later call's snapshot is as useless as the one that it overtook, if that call was still running. */
  #overtakeInTurn(later: string, endedAt = Infinity): void {
    if (endedAt >= (this.store.read(later)?.takenAt ?? Infinity)) this.store.markOvertaken(later);
  }

  /** What a restore would take back, if it is all still within the companion's reach. */
  changesOf(id: string, coverage: Coverage): { changes: Change[]; readAt?: number } {
    const manifest = usable(this.store.read(id), coverage.profile.path);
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
  plan(id: string, chosen: Change[], readAt = Infinity, listed: Change[] = []): UndoPlan {
    const files = stepsToUndo(chosen.filter(({ git }) => !git));
    const git = gitSteps(
      chosen.filter((change) => change.git),
      (state) => this.store.contentOf(id, state),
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
    return { steps, made: git.made, differences: this.show(id, [...steps, ...listed], conflicts, git.stays) };
  }

  show(id: string, changes: Change[], conflicts: Conflict[] = [], stays: Change[] = []): Differences {
    const textIn = (path: string, state: State): string | undefined => {
      const isKept = state.offset !== undefined || this.store.contents.has(state.content);
      if (state.text !== undefined || !isKept || state.size > LARGEST_TEXT_BYTES) return state.text;
      return textOf(
        path,
        orUndefined(() => this.store.contentOf(id, state)),
      );
    };
    return describe(changes, conflicts, textIn, stays);
  }
}
