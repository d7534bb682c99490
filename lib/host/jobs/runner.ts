import type { JobAnswer, JobKind, WireJob } from "@/lib/core/api/companion-jobs";
import { codeOf, messageOf } from "@/lib/core/errors";
import { isRefusal } from "@/lib/core/refusal";
import { profileAt } from "../companion/profiles";
import { earlierSnapshots } from "../companion/state";
import { sentenceOf } from "../errors";
import { switchJob } from "../incidents/cron-jobs";
import { findLoads } from "../incidents/find-loads";
import { FolderLocks } from "../incidents/folder-locks";
import { Writer, type WriteContext } from "./writer";
import { applyOrDiscard, outcomeOf } from "./staged";
import { answerOf, write } from "./write";
import { type Coverage, coverageFor } from "../undo/coverage";
import { Calls } from "../undo/calls";
import { show } from "../undo/show";
import { Restorer } from "../restore/restorer";

const LONGEST_SENTENCE = 2000;
const CHANGING: JobKind[] = [
  "apply",
  "discard",
  "restore",
  "write",
  "pause_job",
  "resume_job",
  "lock_folder",
  "unlock_folder",
];

export function refusalOf(error: unknown): JobAnswer {
  return clipped({ status: "refused", reason: sentenceOf(error) });
}

/** What is out of bounds or not understood stays so. Anything else is worth another try. */
async function orFailure(work: () => JobAnswer | Promise<JobAnswer>): Promise<JobAnswer> {
  try {
    return await work();
  } catch (error) {
    const isLasting = isRefusal(error)
      ? error.code !== "conflict"
      : /^E(?:PERM|ACCES|ROFS)$/.test(codeOf(error) ?? "");
    return clipped({ status: isLasting ? "refused" : "failed", reason: messageOf(error) });
  }
}

function clipped(answer: JobAnswer): JobAnswer {
  return "reason" in answer && answer.reason
    ? { ...answer, reason: answer.reason.slice(0, LONGEST_SENTENCE) }
    : answer;
}

export function changesFiles({ body }: WireJob): boolean {
  return CHANGING.includes(body.kind);
}

/** Carries out the console's jobs. The answer to one that changes files is kept until the console has it. */
export class JobRunner {
  readonly #stagedWrites: Writer;
  readonly #writes: Writer;
  readonly #restorer: Restorer;
  readonly #calls: Calls;
  readonly #locks: FolderLocks;
  readonly #answers = new Map<string, JobAnswer>();

  /** `workspaces` add to the stored ones, which are read each time, so that `connect` needs no restart. */
  constructor(
    private readonly context: WriteContext,
    private readonly workspaces: string[] = [],
  ) {
    context.snapshots.store.manifests.takeOver(earlierSnapshots(context.home));
    this.#stagedWrites = new Writer(context, "job");
    this.#writes = new Writer(context, "write");
    this.#restorer = new Restorer(context, (profile) => this.#coverageOf(profile));
    this.#calls = new Calls(context.snapshots);
    this.#locks = new FolderLocks(context.bounds, context.home);
  }

  /** Answers a job that changes none of the user's files. It never throws. */
  async look({ home, body }: WireJob): Promise<JobAnswer> {
    try {
      const coverage = this.#coverageOf(home);
      if (body.kind === "survey" || body.kind === "snapshot") {
        const { files, leftOut } = await (body.kind === "survey"
          ? this.#calls.survey(body.places, coverage)
          : this.#calls.take(body.snapshotId, body.places, coverage, body.keepSeconds));
        return { status: "done", files, ...(leftOut && { leftOut: leftOut.slice(0, LONGEST_SENTENCE) }) };
      }
      if (body.kind === "compare")
        return { status: "done", differences: this.#restorer.compare(body, coverage) };
      if (body.kind !== "read_back") throw new Error(`A ${body.kind} is not answered at once.`);
      const endedAt = body.endedAt === undefined ? undefined : Date.parse(body.endedAt);
      const { changes, leftAlone, lostWork } = await this.#calls.readBack(body.snapshotId, coverage, {
        ...body,
        endedAt,
      });
      const differences = show(this.context.snapshots.store, body.snapshotId, changes);
      return { status: "done", differences, leftOut: leftAlone, lostWork };
    } catch (error) {
      return refusalOf(error);
    }
  }

  /** Takes the first checkpoint of the workspace that holds a folder, in the background. It never fails. */
  async beginCheckpoint(profile: string, folder: string): Promise<void> {
    try {
      await this.#calls.begin(folder, this.#coverageOf(profile));
    } catch (error) {
      this.context.log(`No checkpoint of ${folder} was begun. ${messageOf(error)}`);
    }
  }

  /** As `look`, and also for the one that takes a while. */
  async read(job: WireJob): Promise<JobAnswer> {
    const { bounds } = this.context;
    const { home, body } = job;
    if (body.kind !== "find_loads") return this.look(job);
    return orFailure(() => findLoads(bounds, profileAt(bounds, home), body.skills));
  }

  /** Leaves the answer in `undelivered`. Throws only if the journal cannot be kept, and `recover` then has it. */
  async change(job: WireJob): Promise<void> {
    const { id, body } = job;
    if (this.#answers.has(id)) return;
    try {
      this.#answers.set(id, await this.#change(job));
    } catch (error) {
      if (this.#journals.some((journal) => journal.jobIds().includes(id))) throw error;
      this.#answers.set(
        id,
        body.kind === "apply" || body.kind === "discard" ? outcomeOf(error) : refusalOf(error),
      );
    }
  }

  async #change({ id, home, body }: WireJob): Promise<JobAnswer> {
    const { bounds, log } = this.context;
    if (body.kind === "apply" || body.kind === "discard")
      return applyOrDiscard(this.#stagedWrites, bounds, { id, home, body });
    const coverage = this.#coverageOf(home);
    const { profile } = coverage;
    switch (body.kind) {
      case "write": {
        const paths = body.files.map(({ path }) => path);
        return this.#locks.whileOpen(paths, () => write(this.#writes, bounds, profile, id, body), log);
      }
      case "pause_job":
      case "resume_job":
        return orFailure(() => switchJob(this.context, profile, body));
      case "lock_folder":
        return orFailure(() => this.#locks.lock(profile, body));
      case "unlock_folder":
        return orFailure(() => this.#locks.unlock(body));
      case "restore":
        return this.#restorer.run(id, body, coverage);
      default:
        throw new Error(`A ${body.kind} changes no files.`);
    }
  }

  /** Finishes or rolls back whatever was interrupted. It needs no console. */
  async recover(): Promise<void> {
    const note = (id: string, answer: JobAnswer | undefined): void => {
      if (answer) this.#answers.set(id, answer);
      this.context.log(
        `Job ${id} was interrupted, and ${answer ? `ended as ${answer.status}` : "had changed nothing"}.`,
      );
    };
    const isOpen = (id: string): boolean => !this.#answers.has(id);
    for (const id of this.#stagedWrites.journal.jobIds().filter(isOpen))
      note(id, await this.#stagedWrites.recover(id));
    for (const id of this.#writes.journal.jobIds().filter(isOpen)) {
      const outcome = await this.#writes.recover(id);
      note(id, outcome && answerOf(outcome));
    }
    for (const id of this.#restorer.journal.jobIds().filter(isOpen)) {
      note(id, await this.#restorer.resume(id));
    }
    this.#locks.closeAgain(this.context.log);
  }

  /** To be called at the start of each connection to the console. */
  reconnected(): void {
    this.context.snapshots.reconnected();
  }

  /** Removes the snapshots, and the files set aside by undos, whose time is up. */
  prune(isAnothersUndo: (id: string) => boolean = () => false): void {
    this.context.snapshots.store.prune();
    this.#restorer.prune(isAnothersUndo);
  }

  undelivered(): [string, JobAnswer][] {
    return [...this.#answers].map(([id, answer]) => [id, clipped(answer)]);
  }

  delivered(id: string): void {
    for (const journal of this.#journals) journal.remove(id);
    this.#answers.delete(id);
  }

  get #journals(): Writer["journal"][] {
    return [this.#stagedWrites, this.#writes, this.#restorer].map(({ journal }) => journal);
  }

  #coverageOf(profile: string): Coverage {
    const { bounds, home, snapshots } = this.context;
    return coverageFor({ bounds, home, companion: snapshots.store.companion }, profile, this.workspaces);
  }
}
