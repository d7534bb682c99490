// The one way in which the companion changes a user's files, for a write and for an undo alike.
import { basename, dirname } from "node:path";
import { messageOf } from "@/lib/core/errors";
import { inWords } from "@/lib/core/text/words";
import type { Bounds } from "../companion/bounds";
import { profileAt } from "../companion/profiles";
import { Reported } from "../companion/reported";
import { sentenceOf } from "../errors";
import { orUndefined, removeIfEmpty } from "../files";
import type { HermesHome } from "../hermes/home";
import { type Change, groupsOf } from "../tree/changes";
import { fromRaw } from "../tree/raw-path";
import { inTurns } from "../turns";
import type { Entry, Failure } from "./entry";
import { Journal, type Kind } from "./journal";
import { withLocks } from "./locks";
import { makeFolder } from "./make-folder";
import { type Fill, Swap } from "./swap";

export interface CommitContext {
  bounds: Bounds;
  home: HermesHome;
  lockSeconds?: number;
}

export const pathsOf = (changes: Change[]): string[] => changes.map(({ path }) => fromRaw(path));

const swapsOf = ({ jobId, swaps }: Entry): Swap[] =>
  groupsOf(swaps).map((group, index) => new Swap(group, jobId, index));

/** Makes all of an entry's changes or none, once, across a crash at any point, and never over someone else's work. */
export abstract class Committer<Done> {
  readonly journal: Journal;
  readonly #noun: string;

  constructor(
    private readonly machine: CommitContext,
    protected readonly kind: Kind,
  ) {
    this.journal = new Journal(machine.bounds, machine.home, kind);
    this.#noun = kind === "restore" ? "undo" : "write";
  }

  /** Throws if the companion may no longer change one of these paths. */
  protected abstract assertCovered(profile: HermesHome, changes: Change[]): void;

  /** The answer for a commit that was read back. After a crash it is asked again, with no profile if that is out of reach. */
  protected abstract done(entry: Entry, profile?: HermesHome): Promise<Done>;

  /** Removes whatever else was kept for a commit that changed nothing in the end. */
  protected discard?(id: string): void;

  /** Undefined if the commit had changed nothing yet, and can be made afresh. */
  async recover(id: string): Promise<Done | Failure | undefined> {
    const entry = this.journal.read(id);
    if (!entry)
      return { status: "unknown", reason: `The companion's journal of this ${this.#noun} is damaged.` };
    let profile: HermesHome;
    try {
      profile = profileAt(this.machine.bounds, entry.profile);
      this.assertCovered(profile, entry.swaps);
    } catch (error) {
      if (!entry.committed) return void this.journal.remove(id);
      if (entry.outcome) return entry.outcome.status === "done" ? this.done(entry) : entry.outcome;
      const reason = `The ${this.#noun} was interrupted, and cannot be resumed. ${messageOf(error)}`;
      return { status: "unknown", reason };
    }
    if (!entry.committed) return void this.#abandon(entry);
    // Hermes ran meanwhile, and may have made some of the same write itself.
    const onConflict = this.kind === "restore" ? "stale" : "unknown";
    return this.locked(profile, pathsOf(entry.swaps), () => this.#finish(profile, entry, onConflict));
  }

  /** Does the work while holding the locks that Hermes takes to rewrite these files. */
  protected locked<T>(profile: HermesHome, paths: string[], work: () => Promise<T>): Promise<T> {
    const { bounds, lockSeconds } = this.machine;
    return withLocks(bounds, profile, new Reported(bounds, profile).locksFor(paths), work, lockSeconds);
  }

  /**
   * Call it within `locked`. `preparing` is more work that must succeed before any file is touched. If this throws and
   * the journal has the entry, `recover` must finish it. Otherwise nothing was changed.
   */
  protected async commit(
    profile: HermesHome,
    entry: Entry,
    fill: Fill,
    preparing: Iterable<void> = [],
  ): Promise<Done | Failure> {
    const committed = { ...entry, committed: true };
    try {
      this.journal.write(entry);
      for (const folder of entry.newFolders) makeFolder(this.machine.bounds, profile, folder);
      await inTurns([...swapsOf(entry).map((swap) => swap.prepare(fill)), preparing]);
      this.journal.write(committed);
    } catch (error) {
      this.#abandon(entry);
      throw error;
    }
    return this.#finish(profile, committed, "stale");
  }

  #abandon(entry: Entry): void {
    // Were it committed on disk, copies that are gone would look like swaps that were made.
    if (this.journal.read(entry.jobId)?.committed) this.journal.remove(entry.jobId);
    this.#tidy(entry, "failed");
    this.journal.remove(entry.jobId);
  }

  /** The outcome is written down before the copies go, since recovery reads the copies. */
  async #finish(profile: HermesHome, entry: Entry, onConflict: Failure["status"]): Promise<Done | Failure> {
    const outcome = entry.outcome ?? this.#swapAll(swapsOf(entry), onConflict) ?? { status: "done" };
    this.journal.write({ ...entry, outcome });
    this.#tidy(entry, outcome.status);
    return outcome.status === "done" ? this.done(entry, profile) : outcome;
  }

  /** Undefined once everything has been read back as it should be. */
  #swapAll(swaps: Swap[], onConflict: Failure["status"]): Failure | undefined {
    const conflict = ({ path }: Swap): Failure =>
      this.#rollBack(swaps, onConflict, `Someone else changed ${fromRaw(path)} during the ${this.#noun}.`);
    let current: Swap | undefined;
    try {
      const changed = swaps.find((swap) => swap.state() === "other");
      if (changed) return conflict(changed);
      for (const swap of swaps) {
        current = swap;
        const state = swap.state();
        if (state === "other") return conflict(swap);
        if (state === "before") swap.forward();
      }
      current = undefined;
      const different = swaps.find((swap) => swap.state() !== "after" || swap.tookTooMuch());
      return different && conflict(different);
    } catch (error) {
      return this.#rollBack(
        swaps,
        "failed",
        sentenceOf(error, current && fromRaw(current.path)).replace(/\.?$/, "."),
      );
    }
  }

  #rollBack(swaps: Swap[], status: Failure["status"], cause: string): Failure {
    const left = swaps.toReversed().filter((swap) => !orUndefined(() => swap.back()));
    if (left.length === 0) return { status, reason: `${cause} None of this ${this.#noun} was kept.` };
    const names = inWords(left.map(({ path }) => fromRaw(path)));
    const reason = `${cause} The ${this.#noun} had already changed ${names}, and could not take that back.`;
    return { status: "unknown", reason };
  }

  /** What cannot be tidied is harmless, and must not change the outcome. */
  #tidy(entry: Entry, status: "done" | Failure["status"]): void {
    // Where a swap could not be taken back, its copy may be all there is of what was there.
    for (const swap of swapsOf(entry))
      orUndefined(() => (status === "unknown" && swap.isInEffect()) || swap.removeCopies());
    for (const folder of status === "done" ? entry.emptiedFolders : entry.newFolders.toReversed())
      orUndefined(() =>
        this.machine.bounds.inFolder(dirname(folder), (named) => removeIfEmpty(named(basename(folder)))),
      );
    if (status === "stale" || status === "failed") orUndefined(() => this.discard?.(entry.jobId));
  }
}
