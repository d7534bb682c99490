import { setTimeout as sleep } from "node:timers/promises";
import type { JobAnswer, JobKind, WireJob } from "@/lib/core/api/companion-jobs";
import type { CanaryJobs } from "../canary/jobs";
import { changesFiles, type JobRunner } from "../jobs/runner";
import type { Bounds } from "./bounds";
import { type Connection, isDeclined } from "./connection";
import { findProfiles } from "./profiles";

const LONG_POLL_SECONDS = 25;
/** An empty answer that comes at once must not make a busy loop. */
const REPOLL_MS = 250;

const UNREADABLE: JobAnswer = { status: "refused", reason: "The companion could not read this job." };
const NO_CANARY: JobAnswer = {
  status: "stopped",
  reason: "The companion was started without --canary-tasks.",
};

const UNDO_JOBS: JobKind[] = ["survey", "snapshot", "read_back", "compare", "restore"];
const NOT_HERMES: JobAnswer = { status: "refused", reason: "For this agent the companion does only undo." };

interface Setting {
  undoOnly: boolean;
  bounds: Bounds;
  runner: JobRunner;
  canary?: CanaryJobs;
  log(line: string): void;
  /** Called when a job begins to wait for `changeFiles`. */
  onWaiting(): void;
}

/**
 * The companion's end of the console's queue. Jobs that change files wait for `changeFiles`. All others start as
 * they come, so that no slow job delays a snapshot, for which an agent waits.
 */
export class JobQueue {
  /** The console leaves these out of its polls. */
  #inHand = new Set<string>();
  /** The console would not take their answers, so they stay open, and must not run again. */
  readonly #declined = new Set<string>();
  #waiting: WireJob[] = [];

  constructor(private readonly setting: Setting) {}

  get hasWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  /** Takes what is open now, and goes on polling. What the last connection left unanswered comes again. */
  async open(connection: Connection): Promise<void> {
    const { runner } = this.setting;
    runner.reconnected();
    this.#waiting = [];
    this.#inHand = new Set(runner.undelivered().map(([id]) => id));
    await this.#take(connection, 0);
    connection.inBackground(this.#keepPolling(connection));
  }

  /** Does the waiting jobs in order. `onChange` is told of each profile whose files may have changed. */
  async changeFiles(connection: Connection, onChange: (home: string) => void): Promise<void> {
    await this.#deliver(connection);
    for (const job of this.#waiting.splice(0)) {
      if (await connection.claimJob(job.id)) {
        await this.setting.runner.change(job);
        onChange(job.home);
        const record = "subsystem" in job.body ? ` of ${job.body.subsystem} record ${job.body.id}` : "";
        await this.#deliver(connection, `The ${job.body.kind}${record} in ${job.home}`);
      }
      this.#inHand.delete(job.id);
    }
  }

  /** The poll is also the heartbeat by which the console knows that this companion is online. */
  async #keepPolling(connection: Connection): Promise<void> {
    const { signal } = connection;
    while (!signal.aborted) {
      const asked = performance.now();
      if ((await this.#take(connection, LONG_POLL_SECONDS)) === 0)
        await sleep(Math.max(0, asked + REPOLL_MS - performance.now()), undefined, { signal });
    }
  }

  async #take(connection: Connection, wait: number): Promise<number> {
    const { bounds } = this.setting;
    const profiles = findProfiles(bounds).profiles.map(({ path }) => path);
    const busy = [...this.#declined, ...this.#inHand];
    const jobs = await connection.takeJobs({ home: bounds.home, profiles, busy, wait });
    for (const { id, home, body } of jobs) {
      this.#inHand.add(id);
      connection.inBackground(
        body ? this.#start(connection, { id, home, body }) : this.#answer(connection, id, UNREADABLE),
      );
    }
    return jobs.length;
  }

  async #start(connection: Connection, job: WireJob): Promise<void> {
    const { runner, canary, onWaiting, undoOnly } = this.setting;
    if (undoOnly && !UNDO_JOBS.includes(job.body.kind)) {
      await this.#answer(connection, job.id, NOT_HERMES);
    } else if (changesFiles(job)) {
      this.#waiting.push(job);
      onWaiting();
    } else if (job.body.kind !== "canary") {
      await this.#answer(connection, job.id, await runner.read(job));
    } else if (canary) {
      await canary.run(connection, { ...job, body: job.body });
      this.#inHand.delete(job.id);
    } else {
      await this.#answer(connection, job.id, NO_CANARY);
    }
  }

  /** The runner keeps the answer to each change, across crashes too, until the console has it. */
  async #deliver(connection: Connection, subject?: string): Promise<void> {
    const { runner, log } = this.setting;
    for (const [id, answer] of runner.undelivered()) {
      await this.#answer(connection, id, answer);
      runner.delivered(id);
      log(`${subject ?? `Job ${id}`}: ${answer.status}. ${("reason" in answer && answer.reason) || ""}`);
    }
  }

  async #answer(connection: Connection, id: string, answer: JobAnswer): Promise<void> {
    try {
      await connection.answerJob(id, answer);
    } catch (error) {
      if (!isDeclined(error)) throw error;
      if (error.code !== "not_found") {
        this.#declined.add(id);
        this.setting.log(`The console refused the answer to job ${id}. ${error.message}`);
      }
    }
    this.#inHand.delete(id);
  }
}
