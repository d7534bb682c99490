import { dirname } from "node:path";
import type { JobOutcome } from "@/lib/core/api/host";
import { messageOf } from "@/lib/core/errors";
import type { Bounds } from "../companion/bounds";
import { profileAt } from "../companion/profiles";
import type { HermesHome } from "../hermes/home";
import { Coverage } from "../undo/coverage";
import type { Snapshots } from "../undo/snapshots";
import { type Entry, entrySchema, Journal } from "./journal";
import { keepAfter, keepBefore, type Keeping } from "./keep";
import { withLocks } from "./locks";
import type { Plan } from "./plan";
import { refreshSkillCaches } from "./skill-caches";
import { Transaction } from "./transaction";

/** What everything that changes files shares. */
export interface WriteContext {
  bounds: Bounds;
  home: HermesHome;
  snapshots: Snapshots;
  log(line: string): void;
  lockSeconds?: number;
}

interface Write {
  id: string;
  profile: HermesHome;
  locks: string[];
  /** Called once the locks are held. It throws if the write must not be made. */
  plan(): Plan;
  keep?: Pick<Keeping, "snapshotId" | "keepSeconds">;
}

/** Makes a write to Hermes's files: locked, journalled, with its snapshot, and all or nothing. */
export class Committer {
  readonly journal: Journal<Entry>;

  constructor(
    private readonly context: WriteContext,
    private readonly kind: "job" | "write",
  ) {
    this.journal = new Journal(context.bounds, context.home, kind, entrySchema);
  }

  /** If it throws and the journal has the write, `recover` must finish it. Otherwise nothing was changed. */
  commit({ id, profile, locks, plan, keep }: Write): Promise<JobOutcome> {
    const { bounds, snapshots } = this.context;
    return this.#locked(profile, locks, () => {
      const { contents, record, ...planned } = plan();
      const entry: Entry = { jobId: id, profile: profile.path, locks, committed: false, ...planned };
      if (keep) {
        entry.keeping = { ...keep, except: record };
        entry.keeping.whyNot = keepBefore(
          snapshots,
          entry,
          entry.keeping,
          new Coverage(bounds, profile, []).own,
        );
        // A staged write was approved as one that can be undone. A revoke must not wait for disk space.
        if (entry.keeping.whyNot && this.kind === "job")
          throw new Error(`No snapshot could be taken for its undo. ${entry.keeping.whyNot}`);
      }
      return this.#close(
        profile,
        entry,
        new Transaction(bounds, this.journal, entry).run(contents, profile.owner),
      );
    });
  }

  /** Undefined if the write had changed nothing yet, and can be made afresh. */
  async recover(id: string): Promise<JobOutcome | undefined> {
    const { bounds } = this.context;
    const entry = this.journal.read(id);
    if (!entry) return { status: "unknown", reason: "The companion's journal of this job is damaged." };
    let profile: HermesHome;
    try {
      profile = profileAt(bounds, entry.profile);
      for (const path of [...entry.locks, ...entry.steps.map((step) => dirname(step.path))])
        bounds.locate(path);
    } catch (error) {
      if (!entry.committed) this.journal.remove(id);
      const reason = `The job was interrupted, and cannot be resumed. ${messageOf(error)}`;
      return entry.committed ? (entry.outcome ?? { status: "unknown", reason }) : undefined;
    }
    return this.#locked(profile, entry.locks, async () => {
      const outcome = new Transaction(bounds, this.journal, entry).recover();
      return outcome && this.#close(profile, entry, outcome);
    });
  }

  #locked<T>(profile: HermesHome, locks: string[], work: () => Promise<T>): Promise<T> {
    return withLocks(this.context.bounds, profile, locks, work, this.context.lockSeconds);
  }

  async #close(profile: HermesHome, entry: Entry, outcome: JobOutcome): Promise<JobOutcome> {
    const { bounds, snapshots, log } = this.context;
    if (outcome.status !== "done") return outcome;
    const kept = entry.keeping && keepAfter(snapshots, entry, entry.keeping);
    await refreshSkillCaches(bounds, profile, entry.steps, log);
    return kept ? { ...outcome, kept } : outcome;
  }
}
