import { basename, dirname } from "node:path";
import type { JobOutcome } from "@/lib/core/api/host";
import { messageOf } from "@/lib/core/errors";
import type { Bounds } from "../companion/bounds";
import { createFolder, type Ownership, removeIfEmpty } from "../files";
import type { Entry, Journal } from "./journal";
import { Swap } from "./swap";

/** Hermes renames a private temporary file into place, so what it makes is its owner's alone. */
const NEW_FILE_MODE = 0o600;

type Owner = Omit<Ownership, "mode">;

/** Hermes closes a profile's own folders, and leaves those below them to the umask. */
export function makeFolder(bounds: Bounds, folder: string, profile: string, owner: Owner): void {
  const mode = dirname(folder) === profile ? 0o700 : 0o755;
  bounds.inFolder(dirname(folder), (named, sync) => {
    createFolder(named(basename(folder)), { ...owner, mode });
    sync();
  });
}

/** Changes all of a job's files or none, across a crash at any point. The caller holds Hermes's locks. */
export class Transaction {
  readonly #swaps: Swap[];

  constructor(
    private readonly bounds: Bounds,
    private readonly journal: Journal,
    private entry: Entry,
  ) {
    this.#swaps = entry.steps.map((step, index) => new Swap(bounds, step, `${entry.jobId}-${index}`));
  }

  /** `contents` has each step's new bytes, or null. */
  run(contents: (Uint8Array | null)[], owner: Owner): JobOutcome {
    try {
      this.#note({});
      for (const folder of this.entry.newFolders) makeFolder(this.bounds, folder, this.entry.profile, owner);
      for (const [index, content] of contents.entries()) {
        if (content) this.#swaps[index]?.prepare(content, { ...owner, mode: NEW_FILE_MODE });
      }
      this.#note({ committed: true });
    } catch (error) {
      this.#abandon();
      return { status: "failed", reason: `Nothing was changed: ${messageOf(error)}` };
    }
    return this.#close(this.#finish("stale"));
  }

  /** Undefined if the job had changed nothing yet, and can be run afresh. */
  recover(): JobOutcome | undefined {
    if (this.entry.committed) return this.#close(this.entry.outcome ?? this.#finish("unknown"));
    this.#abandon();
    return undefined;
  }

  #note(changes: Partial<Entry>): void {
    const entry = { ...this.entry, ...changes };
    this.journal.write(entry);
    this.entry = entry;
  }

  /** The entry may say `committed` on disk, in which case copies that are gone would look like swaps that were made. */
  #abandon(): void {
    const isRecorded = this.journal.read(this.entry.jobId)?.committed;
    if (isRecorded) this.journal.remove(this.entry.jobId);
    this.#tidy(this.entry.newFolders.toReversed());
    this.journal.remove(this.entry.jobId);
  }

  /** `onConflict` is what to say when someone else has changed a file that this job had not reached. */
  #finish(onConflict: "stale" | "unknown"): JobOutcome {
    const conflict = ({ step }: Swap, status: JobOutcome["status"]): JobOutcome =>
      this.#rollBack(status, `Someone else changed ${step.path} while this was being applied.`);
    try {
      const changed = this.#swaps.find((swap) => swap.state() === "other");
      if (changed) return conflict(changed, onConflict);
      for (const swap of this.#swaps) {
        const state = swap.state();
        if (state === "other") return conflict(swap, onConflict);
        if (state === "old") swap.forward();
      }
      const different = this.#swaps.find((swap) => swap.state() !== "new");
      return different ? conflict(different, "unknown") : { status: "done" };
    } catch (error) {
      return this.#rollBack("failed", messageOf(error));
    }
  }

  #rollBack(status: JobOutcome["status"], cause: string): JobOutcome {
    const left: string[] = [];
    for (const swap of this.#swaps.toReversed()) {
      try {
        if (!swap.wasMade) continue;
        if (swap.state() === "new") swap.back();
        if (swap.state() !== "old") left.push(swap.step.path);
      } catch {
        left.push(swap.step.path);
      }
    }
    if (left.length === 0) return { status, reason: `${cause} None of this write was kept.` };
    return { status: "unknown", reason: `${cause} The write was taken back, except in ${left.join(", ")}.` };
  }

  /** The outcome is written down before the copies go, since recovery reads the copies. */
  #close(outcome: JobOutcome): JobOutcome {
    this.#note({ outcome });
    const isDone = outcome.status === "done";
    this.#tidy(isDone ? this.entry.emptiedFolders : this.entry.newFolders.toReversed());
    return outcome;
  }

  /** What cannot be tidied is harmless, and must not change the outcome. */
  #tidy(folders: string[]): void {
    const jobs = [
      ...this.#swaps.map((swap) => () => {
        const isOnlyCopy = this.entry.outcome?.status === "unknown" && swap.wasMade && swap.state() === "new";
        if (!isOnlyCopy) swap.removeCopies();
      }),
      ...folders.map((folder) => () => {
        this.bounds.inFolder(dirname(folder), (named) => removeIfEmpty(named(basename(folder))));
      }),
    ];
    for (const job of jobs) {
      try {
        job();
      } catch {
        continue;
      }
    }
  }
}
