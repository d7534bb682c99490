import { dirname } from "node:path";
import type { JobOutcome, Kept } from "@/lib/core/api/companion-jobs";
import { messageOf } from "@/lib/core/errors";
import { sha256 } from "@/lib/core/sha256";
import { type CommitContext, Committer, pathsOf } from "../commit/committer";
import type { Entry } from "../commit/entry";
import { refreshSkillCaches } from "../commit/skill-caches";
import { writeNew } from "../commit/swap";
import type { HermesHome } from "../hermes/home";
import type { Change } from "../tree/changes";
import { fromRaw, toRaw } from "../tree/raw-path";
import { isSame } from "../tree/tree";
import { Coverage } from "../undo/coverage";
import { describe } from "../undo/describe";
import { outermost, rootAt } from "../undo/locate";
import { readBack } from "../undo/read-back";
import type { Snapshots } from "../undo/snapshots";
import { type FileWrite, planFiles } from "./plan";

/** What everything that changes files shares. */
export interface WriteContext extends CommitContext {
  snapshots: Snapshots;
  log(line: string): void;
}

type Keeping = NonNullable<Entry["keeping"]>;

interface Write {
  id: string;
  profile: HermesHome;
  /** The real paths whose locks it needs. */
  paths: string[];
  /** Called once the locks are held. It throws if the write must not be made. */
  plan(): FileWrite[];
  keep?: Pick<Keeping, "snapshotId" | "keepSeconds">;
}

/** Commits a write to Hermes's files, with the snapshot by which it can be undone. */
export class Writer extends Committer<JobOutcome> {
  constructor(
    private readonly context: WriteContext,
    kind: "job" | "write",
  ) {
    super(context, kind);
  }

  /** If it throws and the journal has the write, `recover` must finish it. Otherwise nothing was changed. */
  write({ id, profile, paths, plan, keep }: Write): Promise<JobOutcome> {
    return this.locked(profile, paths, () => {
      const files = plan();
      const entry: Entry = {
        jobId: id,
        profile: profile.path,
        committed: false,
        ...planFiles(profile, files),
      };
      if (keep) {
        entry.keeping = { ...keep, except: files.find(({ isRecord }) => isRecord)?.path };
        entry.keeping.whyNot = this.#keepBefore(profile, entry, entry.keeping);
        // A staged write was approved as one that can be undone. A revoke must not wait for disk space.
        if (entry.keeping.whyNot && this.kind === "job")
          throw new Error(`No snapshot could be taken for its undo. ${entry.keeping.whyNot}`);
      }
      const contents = new Map(files.flatMap(({ after }) => (after ? [[sha256(after), after]] : [])));
      return this.commit(profile, entry, (file, { content }) => writeNew(file, contents.get(content)!));
    });
  }

  protected assertCovered(_profile: HermesHome, changes: Change[]): void {
    for (const path of pathsOf(changes)) this.context.bounds.locate(dirname(path));
  }

  protected async done(entry: Entry, profile?: HermesHome): Promise<JobOutcome> {
    if (!profile) return { status: "done" };
    const kept = entry.keeping && this.#keepAfter(entry, entry.keeping);
    const changes = entry.swaps.map((change) => ({ ...change, path: fromRaw(change.path) }));
    await refreshSkillCaches(this.context.bounds, profile, changes, this.context.log);
    return { status: "done", ...(kept && { kept }) };
  }

  /** Gives why there is no snapshot, if there is none. */
  #keepBefore(
    profile: HermesHome,
    entry: Entry,
    { snapshotId, keepSeconds, except }: Keeping,
  ): string | undefined {
    const { bounds, snapshots } = this.context;
    try {
      const { own } = new Coverage(bounds, profile, []);
      const paths = [...pathsOf(entry.swaps).filter((path) => path !== except), ...entry.emptiedFolders];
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
  #keepAfter({ profile, swaps }: Entry, { snapshotId, keepSeconds, whyNot, except }: Keeping): Kept {
    try {
      if (whyNot) throw new Error(whyNot);
      const { changes } = readBack(this.context.snapshots, snapshotId, profile, keepSeconds);
      const made = swaps.filter(
        ({ path, before, after }) => fromRaw(path) !== except && !isSame(before, after),
      );
      const written = new Map(made.map(({ path, after }) => [path, after?.content ?? null]));
      const files = changes.filter(({ before, after }) => (after ?? before)?.kind !== "folder");
      const isOurs = ({ path, after }: Change): boolean => written.get(path) === (after?.content ?? null);
      if (files.length === written.size && files.every(isOurs)) return { differences: describe(changes) };
      throw new Error("Someone else changed the same files before they were read back.");
    } catch (error) {
      return { whyNot: messageOf(error).slice(0, 2000) };
    }
  }
}
