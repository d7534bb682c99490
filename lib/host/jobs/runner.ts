import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Job, JobOutcome } from "@/lib/core/api/host";
import { Refusal } from "@/lib/core/refusal";
import { byHash, changeDigest } from "@/lib/core/staged/digest";
import type { Bounds } from "../companion/bounds";
import { confine } from "../companion/confine";
import { takeLock } from "../companion/flock";
import { assertConfigInside, belongsToHome, findProfiles } from "../companion/profiles";
import { entryAt, messageOf } from "../hermes/files";
import type { HermesHome } from "../hermes/home";
import { readPreview, type StagedItem } from "../staged/read-previews";
import { type Entry, Journal } from "./journal";
import { planApply } from "./plan";
import { refreshSkillCaches } from "./skill-caches";
import { makeFolder, Transaction } from "./transaction";

const LOCK_SECONDS = 10;
const LONGEST_REASON = 2000;
const RECORD_CHANGED = "The staged record changed after it was reviewed.";

function stale(cause: string): Refusal {
  return new Refusal("conflict", cause, { stale: true });
}

function outcomeOf(error: unknown): JobOutcome {
  const status = error instanceof Refusal && error.details.stale ? "stale" : "failed";
  return { status, reason: `Nothing was changed. ${messageOf(error)}` };
}

/** Carries out the console's jobs, and keeps each outcome until the console has it. */
export class JobRunner {
  readonly #journal: Journal;
  readonly #outcomes = new Map<string, JobOutcome>();

  constructor(
    private readonly bounds: Bounds,
    home: HermesHome,
    private readonly log: (line: string) => void,
    private readonly lockSeconds = LOCK_SECONDS,
  ) {
    this.#journal = new Journal(bounds, home);
  }

  /** Outcomes that the console has yet to hear, by job. */
  undelivered(): [string, JobOutcome][] {
    return [...this.#outcomes].map(([jobId, { status, reason }]) => [
      jobId,
      { status, reason: reason?.slice(0, LONGEST_REASON) },
    ]);
  }

  delivered(jobId: string): void {
    this.#journal.remove(jobId);
    this.#outcomes.delete(jobId);
  }

  /** Throws only if the journal cannot be kept, and `recover` then has the job. */
  async run(job: Job): Promise<void> {
    if (this.#outcomes.has(job.jobId)) return;
    if (belongsToHome(this.bounds, job.home) && !entryAt(job.home)) {
      this.#outcomes.set(job.jobId, {
        status: "gone",
        reason: "Nothing was changed. The profile has been removed.",
      });
      return;
    }
    try {
      const profile = this.#profileAt(job.home);
      assertConfigInside(this.bounds, profile);
      const outcome = job.kind === "apply" ? await this.#apply(job, profile) : this.#discard(job, profile);
      this.#outcomes.set(job.jobId, outcome);
    } catch (error) {
      if (this.#journal.jobIds().includes(job.jobId)) throw error;
      this.#outcomes.set(job.jobId, outcomeOf(error));
    }
  }

  /** Finishes or rolls back whatever was interrupted. It needs no console. */
  async recover(): Promise<void> {
    for (const jobId of this.#journal.jobIds().filter((each) => !this.#outcomes.has(each))) {
      const outcome = await this.#recover(this.#journal.read(jobId));
      if (outcome) this.#outcomes.set(jobId, outcome);
      this.log(
        `Job ${jobId} was interrupted, and ${outcome ? `ended as ${outcome.status}` : "had changed nothing"}.`,
      );
    }
  }

  async #recover(entry: Entry | undefined): Promise<JobOutcome | undefined> {
    if (!entry) return { status: "unknown", reason: "The companion's journal of this job is damaged." };
    let profile: HermesHome;
    try {
      profile = this.#profileAt(entry.profile);
      for (const path of [...entry.locks, ...entry.steps.map((step) => dirname(step.path))]) {
        this.bounds.locate(path);
      }
    } catch (error) {
      if (!entry.committed) this.#journal.remove(entry.jobId);
      const reason = `The job was interrupted, and cannot be resumed. ${messageOf(error)}`;
      return entry.committed ? (entry.outcome ?? { status: "unknown", reason }) : undefined;
    }
    const transaction = new Transaction(this.bounds, this.#journal, entry);
    const outcome = await this.#withLocks(profile, entry.locks, () => transaction.recover());
    if (outcome?.status === "done") await this.#refresh(profile, entry);
    return outcome;
  }

  #profileAt(path: string): HermesHome {
    const profile = findProfiles(this.bounds).profiles.find((each) => each.path === path);
    if (!profile) throw new Refusal("forbidden", `${path} is not a profile of ${this.bounds.home}.`);
    return profile;
  }

  /** The record as it would apply now, if that is what was approved. */
  #approved(job: Job, profile: HermesHome): StagedItem {
    const item = readPreview(profile.path, job.subsystem, job.id);
    if (!item) throw stale("The staged record is gone.");
    const preview = confine(this.bounds, profile.path, item.preview);
    if (preview.recordHash !== job.recordHash) throw stale(RECORD_CHANGED);
    if (preview.status !== "ready") throw stale(preview.cause ?? "The write is not ready.");
    if (changeDigest(byHash(preview)) !== job.changeDigest)
      throw stale("A file changed after it was reviewed.");
    return item;
  }

  async #apply(job: Job, profile: HermesHome): Promise<JobOutcome> {
    // Hermes locks a memory file while it rewrites it, and has no lock for a skill.
    const locked = job.subsystem === "memory" ? this.#approved(job, profile).preview.files : [];
    const locks = locked.map(({ path }) => `${this.bounds.locateContent(join(profile.path, path))}.lock`);
    const { outcome, entry } = await this.#withLocks(profile, locks, () => {
      const { contents, ...plan } = planApply(this.bounds, profile.path, this.#approved(job, profile));
      const entry = { jobId: job.jobId, profile: profile.path, locks, committed: false, ...plan };
      return {
        entry,
        outcome: new Transaction(this.bounds, this.#journal, entry).run(contents, profile.owner),
      };
    });
    if (outcome.status === "done") await this.#refresh(profile, entry);
    return outcome;
  }

  /** Needs no journal: done again after a crash, it finds the record gone. */
  #discard(job: Job, profile: HermesHome): JobOutcome {
    const folder = this.bounds.locate(join(profile.path, "pending", job.subsystem));
    const item = readPreview(profile.path, job.subsystem, job.id);
    if (!item) return { status: "gone" };
    if (item.preview.recordHash !== job.recordHash) throw stale(RECORD_CHANGED);
    this.bounds.inFolder(folder, (named, sync) => {
      fs.unlinkSync(named(basename(item.recordPath)));
      sync();
    });
    return { status: "done" };
  }

  async #withLocks<T>(profile: HermesHome, locks: string[], work: () => T): Promise<T> {
    const held: number[] = [];
    try {
      for (const lock of locks.toSorted()) {
        if (!entryAt(dirname(lock))) makeFolder(this.bounds, dirname(lock), profile.path, profile.owner);
        const descriptor = await takeLock(
          this.bounds,
          lock,
          { ...profile.owner, mode: 0o644 },
          this.lockSeconds,
        );
        if (descriptor === undefined) {
          throw new Refusal("conflict", `Another process held ${lock} for over ${this.lockSeconds} seconds.`);
        }
        held.push(descriptor);
      }
      return work();
    } finally {
      for (const descriptor of held) fs.closeSync(descriptor);
    }
  }

  /** The write has been made whether or not this works. */
  async #refresh(profile: HermesHome, { steps }: Entry): Promise<void> {
    await refreshSkillCaches(this.bounds, profile, steps).catch((error: unknown) =>
      this.log(`Hermes's notes on its skills were not refreshed. ${messageOf(error)}`),
    );
  }
}
