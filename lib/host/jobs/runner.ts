import fs from "node:fs";
import { basename, join } from "node:path";
import type { Job, JobOutcome } from "@/lib/core/api/host";
import { messageOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { byHash, changeDigest } from "@/lib/core/staged/digest";
import type { Bounds } from "../companion/bounds";
import { confine } from "../companion/confine";
import { assertConfigInside, belongsToHome, profileAt } from "../companion/profiles";
import { entryAt } from "../files";
import type { HermesHome } from "../hermes/home";
import { readPreview, type StagedItem } from "../staged/read-previews";
import { planApply } from "./plan";
import { type WriteContext, Writer } from "./writer";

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
  readonly #writer: Writer;
  readonly #outcomes = new Map<string, JobOutcome>();
  private readonly bounds: Bounds;

  constructor(private readonly context: WriteContext) {
    this.bounds = context.bounds;
    this.#writer = new Writer(context, "job");
  }

  /** Outcomes that the console has yet to hear, by job. */
  undelivered(): [string, JobOutcome][] {
    return [...this.#outcomes].map(([jobId, outcome]) => [
      jobId,
      { ...outcome, reason: outcome.reason?.slice(0, LONGEST_REASON) },
    ]);
  }

  delivered(jobId: string): void {
    this.#writer.journal.remove(jobId);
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
      const profile = profileAt(this.bounds, job.home);
      assertConfigInside(this.bounds, profile);
      const outcome = job.kind === "apply" ? await this.#apply(job, profile) : this.#discard(job, profile);
      this.#outcomes.set(job.jobId, outcome);
    } catch (error) {
      if (this.#writer.journal.jobIds().includes(job.jobId)) throw error;
      this.#outcomes.set(job.jobId, outcomeOf(error));
    }
  }

  /** Finishes or rolls back whatever was interrupted. It needs no console. */
  async recover(): Promise<void> {
    for (const jobId of this.#writer.journal.jobIds().filter((each) => !this.#outcomes.has(each))) {
      const outcome = await this.#writer.recover(jobId);
      if (outcome) this.#outcomes.set(jobId, outcome);
      this.context.log(
        `Job ${jobId} was interrupted, and ${outcome ? `ended as ${outcome.status}` : "had changed nothing"}.`,
      );
    }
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
    const paths = locked.map(({ path }) => this.bounds.locateContent(join(profile.path, path)));
    const { jobId: id, keepSeconds } = job;
    return this.#writer.write({
      id,
      profile,
      paths,
      plan: () => planApply(this.bounds, profile.path, this.#approved(job, profile)),
      keep: keepSeconds === undefined ? undefined : { snapshotId: id, keepSeconds },
    });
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
}
