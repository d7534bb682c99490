// What is kept for an agent's call: a snapshot of the paths that it names, and checkpoints for the rest.
import { Refusal } from "@/lib/core/refusal";
import type { ChangedPlace, CheckpointPlace } from "@/lib/core/undo/places";
import { attributeCheckpoints, type Attributed, type Compared } from "../checkpoints/attribute";
import { type Checkpoint, Checkpoints } from "../checkpoints/checkpoints";
import { type GitClaim, type GitReach, reachAfter } from "../checkpoints/git-claim";
import { stateOfEntry, topOf } from "../checkpoints/listing";
import { locateWorkspaces, type Wanted, whatIsMissed, workspaceAt } from "../checkpoints/locate";
import { credentialFilesIn } from "../checkpoints/secrets";
import { sentenceOf } from "../errors";
import { GitIndex } from "../git/index-file";
import type { Repository } from "../git/repository";
import type { Change } from "../tree/changes";
import { bytesOf, statAt } from "../tree/raw-path";
import { onDisk } from "../store/contents";
import type { Coverage } from "./coverage";
import { locate, type Located, whyNotEntered } from "./locate";
import { type LostWork, lostWork } from "./lost-work";
import { wasShared } from "./overlap";
import { readBack, type ReadBack } from "./read-back";
import type { Origins } from "./secret-copies";
import type { Snapshots, Surveyed } from "./snapshots";
import type { Manifest } from "../store/manifest";
import type { Hold } from "../store/store";

const NOTHING_NAMED: Located = { roots: [], claims: [], gaps: [] };

interface Prepared {
  wanted: Wanted;
  checkpoints: Checkpoint[];
  /** Undefined if it names no path. */
  named?: () => Located;
  gaps: string[];
}

interface Outcome {
  keepSeconds: number;
  /** By this machine's clock, if the adapter told it. */
  endedAt?: number;
  sessionSeconds?: number;
}

const isCheckpoint = (place: ChangedPlace): place is CheckpointPlace => "checkpoint" in place;

export class Calls {
  readonly #checkpoints: Checkpoints;
  readonly #reading = new Map<string, Promise<ReadBack>>();

  constructor(private readonly snapshots: Snapshots) {
    this.#checkpoints = Checkpoints.of(snapshots.store);
  }

  /** Takes the first checkpoint of the workspace that holds a folder, in the background. */
  async begin(folder: string, coverage: Coverage): Promise<void> {
    const [workspace] = locateWorkspaces([{ checkpoint: folder }], coverage).workspaces;
    if (workspace) await this.#checkpoints.inBackground(workspace);
  }

  /** A checkpoint that it takes belongs to no call, but the call's own then builds on it. */
  survey(places: ChangedPlace[], coverage: Coverage): Promise<Surveyed> {
    return this.snapshots.store.holding(async (hold) =>
      this.#withNamed(await this.#prepare(places, coverage, hold), (located) =>
        this.snapshots.survey(located),
      ),
    );
  }

  /** Asked again, it keeps the first: the action may have begun. */
  async take(id: string, places: ChangedPlace[], coverage: Coverage, keepSeconds: number): Promise<Surveyed> {
    const { store } = this.snapshots;
    const earlier = store.read(id);
    if (earlier) return { files: earlier.files, leftOut: earlier.leftOut };
    return store.holding(async (hold) => {
      const prepared = await this.#prepare(places, coverage, hold);
      const { wanted, checkpoints } = prepared;
      const about = {
        profile: coverage.profile.path,
        keepSeconds,
        wrote: false,
        ...(checkpoints.length > 0 && {
          checkpoints: checkpoints.map(({ folder, top }) => ({
            folder,
            top: top.content,
            state: stateOfEntry(top),
            isUnknown: wanted.workspaces.some((each) => each.folder === folder && each.isUnknown),
          })),
          git: wanted.git.map((reach) => this.#withIndex(reach, hold)),
        }),
      };
      return this.#withNamed(prepared, (located) => this.snapshots.take(id, located, about));
    });
  }

  /** Asked again, it gives what it found the first time, also while that is still under way. */
  readBack(id: string, coverage: Coverage, outcome: Outcome): Promise<ReadBack> {
    const key = `${id} ${coverage.profile.path}`;
    if (!this.#reading.has(key))
      this.#reading.set(
        key,
        this.#readBack(id, coverage, outcome).finally(() => this.#reading.delete(key)),
      );
    return this.#reading.get(key)!;
  }

  async #readBack(
    id: string,
    coverage: Coverage,
    { keepSeconds, endedAt, sessionSeconds }: Outcome,
  ): Promise<ReadBack> {
    const { snapshots } = this;
    const { store } = snapshots;
    const profile = coverage.profile.path;
    const sessionStart = sessionSeconds === undefined ? undefined : Date.now() - sessionSeconds * 1000;
    return store.holding(async (hold) => {
      const stored = store.read(id);
      const isOpen = stored?.profile === profile && !stored.changes && stored.checkpoints;
      const fromCheckpoints = isOpen ? await this.#compare(id, stored, coverage, hold, endedAt) : undefined;
      const findLost = (changes: Change[]): LostWork | undefined =>
        sessionStart === undefined
          ? undefined
          : lostWork(changes, sessionStart, store.contents, (repository) =>
              this.#indexBefore(repository, changes),
            );
      return readBack(snapshots, id, profile, keepSeconds, { endedAt, fromCheckpoints, findLost });
    });
  }

  async #compare(
    id: string,
    manifest: Manifest,
    coverage: Coverage,
    hold: Hold,
    endedAt?: number,
  ): Promise<Attributed & Pick<Origins, "credentialFiles">> {
    const { store } = this.snapshots;
    const { contents } = store;
    const compared: Compared[] = [];
    for (const { folder, top, state, isUnknown } of manifest.checkpoints ?? []) {
      hold.tops.add(top);
      const after = statAt(folder) && (await this.#checkpoints.after(workspaceAt(folder, coverage), hold));
      compared.push({ contents, folder, before: topOf(top, state), after: after?.top, isUnknown });
    }
    const timing = this.snapshots.timingOf(id, manifest, endedAt);
    const git = manifest.git?.flatMap((claim) => reachAfter(claim, contents) ?? []) ?? [];
    return {
      ...attributeCheckpoints(compared, { timing, git, isShared: wasShared(store, id, endedAt) }),
      credentialFiles: () =>
        compared.flatMap(({ folder, after }) => credentialFilesIn(contents, folder, after)),
    };
  }

  #indexBefore({ git }: Repository, changes: Change[]): GitIndex | undefined {
    const before = changes.find(({ path }) => path === git.indexFile)?.before;
    return before?.kind === "file" && before.offset === undefined
      ? GitIndex.parse(this.snapshots.store.contents.read(before.content), git.hash)
      : undefined;
  }

  /** The index may lie outside the workspace, and is needed to tell what was tracked. */
  #withIndex({ claim, repository }: GitReach, hold: Hold): GitClaim {
    const { store } = this.snapshots;
    const { indexFile } = repository.git;
    const size = statAt(indexFile)?.size;
    if (size === undefined) return claim;
    store.assertRoom(onDisk(size));
    const indexBefore = store.contents.keep(bytesOf(indexFile), size)?.content;
    if (!indexBefore) throw new Refusal("conflict", "Git's index was being changed while it was read.");
    hold.contents.add(indexBefore);
    return { ...claim, indexBefore };
  }

  async #prepare(places: ChangedPlace[], coverage: Coverage, hold: Hold): Promise<Prepared> {
    const since = performance.now();
    const wanted = locateWorkspaces(places.filter(isCheckpoint), coverage);
    const others = places.filter((place) => !isCheckpoint(place));
    const prepared: Prepared = { wanted, checkpoints: [], gaps: wanted.gaps };
    if (others.some((place) => !("entered" in place)) || others.length === places.length)
      prepared.named = () => locate(others, coverage);
    else
      for (const place of others) if ("entered" in place) prepared.gaps.push(...whyNotEntered(place.entered));
    for (const workspace of wanted.workspaces) {
      try {
        this.snapshots.store.assertRoom(0);
        const checkpoint = await this.#checkpoints.before(workspace, hold, since);
        prepared.checkpoints.push(checkpoint);
        prepared.gaps.push(...whatIsMissed(checkpoint, wanted));
      } catch (error) {
        prepared.gaps.unshift(sentenceOf(error));
      }
    }
    return prepared;
  }

  /** Either of the two is worth having without the other. */
  #withNamed({ checkpoints, named, gaps }: Prepared, work: (located: Located) => Surveyed): Surveyed {
    const files = checkpoints.reduce((sum, each) => sum + each.files, 0);
    const withGaps = (located: Located, more: string[] = []): Located => {
      const all = [...located.gaps.slice(0, 1), ...more, ...gaps].slice(0, 3);
      return { ...located, gaps: all.length > 0 ? [all.join(" ")] : [], otherFiles: files };
    };
    if (!named && checkpoints.length === 0) throw new Refusal("forbidden", gaps[0] ?? "It names no file.");
    try {
      return work(withGaps(named?.() ?? NOTHING_NAMED));
    } catch (error) {
      if (!named || checkpoints.length === 0) throw error;
      return work(withGaps(NOTHING_NAMED, [sentenceOf(error)]));
    }
  }
}
