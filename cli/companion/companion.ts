import { setTimeout as sleep } from "node:timers/promises";
import { type Job, jobSchema } from "@/lib/core/api/host";
import { Refusal } from "@/lib/core/refusal";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import type { Bounds } from "@/lib/host/companion/bounds";
import { belongsToHome } from "@/lib/host/companion/profiles";
import type { HermesHome } from "@/lib/host/hermes/home";
import { JobRunner } from "@/lib/host/jobs/runner";
import { RequestRunner } from "@/lib/host/undo/requests";
import { Snapshots } from "@/lib/host/undo/snapshots";
import { SnapshotStore } from "@/lib/host/undo/store";
import { isBarred } from "../connecting/tokens";
import { causeOf } from "../terminal";
import { HomeReporter } from "./home-reporter";
import { HostApi, isDeclined } from "./host-api";
import type { Link } from "./link";
import { RequestLane } from "./request-lane";
import type { SideTask } from "./side-task";

const LONG_POLL_SECONDS = 25;
/** A late outcome can come as soon as the console is back, and its read-back does not wait long. */
const RETRY_MS = { first: 250, longest: (UNDO_LIMITS.waitSeconds * 1000) / 4 };
/** Files are looked at about once a second, or less often when that would take over a hundredth of the time. */
const LOOK_MS = { shortest: 1000, longest: 15_000, perMsSpent: 100 };
/** Lets a burst of writes end before it is read. A large home waits longer. */
const SETTLE_MS = 100;
/** The console answers at once while any job is open, and one that is left alone stays open. */
const REPOLL_MS = 1000;
/** Well inside the minute after which the console takes a host for offline. */
const BUSY_HEARTBEAT_MS = 20_000;
const PRUNE_MS = 30_000;

/** A sleep that can be cut short, also by a `wake` that came before it began. */
class WakeableSleep {
  #isWoken = false;
  #resolve?: () => void;

  readonly wake = (): void => {
    this.#isWoken = true;
    this.#resolve?.();
  };

  async wait(ms: number): Promise<void> {
    if (!this.#isWoken) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => (timer = setTimeout((this.#resolve = resolve), ms)));
      clearTimeout(timer);
    }
    this.#isWoken = false;
  }
}

interface Surroundings {
  bounds: Bounds;
  home: HermesHome;
  link: Link;
  /** Besides the stored ones. */
  workspaces?: string[];
  snapshotBudgetMiB?: number;
  sideTasks?: SideTask[];
  log(line: string): void;
  /** Given the cause of an outage, and an empty one when it is over. */
  setTrouble(cause: string): void;
}

/**
 * Jobs, restores, writes and reports take turns, and an outcome goes before the next report. Otherwise the console
 * would take the companion's own write for someone else's. Beside them run the poll for jobs, as the heartbeat, and
 * the requests that only look.
 */
export class Companion {
  readonly #runner: JobRunner;
  readonly #requests: RequestRunner;
  readonly #lane: RequestLane;
  readonly #reporter: HomeReporter;
  readonly #work = new WakeableSleep();
  readonly #jobsDone = new WakeableSleep();
  #offered?: Job[];
  #isInOutage = false;
  #retryMs = RETRY_MS.first;

  constructor(private readonly around: Surroundings) {
    const { bounds, home, log } = around;
    const store = new SnapshotStore(bounds, home, around.snapshotBudgetMiB);
    const context = { bounds, home, log, snapshots: new Snapshots(store) };
    this.#runner = new JobRunner(context);
    this.#requests = new RequestRunner(context, around.workspaces);
    this.#lane = new RequestLane(this.#requests, home.path, log, this.#work.wake);
    this.#reporter = new HomeReporter(around.bounds, around.log, this.#work.wake);
  }

  async run(stop: AbortSignal): Promise<void> {
    this.#prune();
    const pruning = setInterval(() => this.#prune(), PRUNE_MS).unref();
    stop.addEventListener("abort", () => clearInterval(pruning));
    while (!stop.aborted) {
      try {
        await this.#runner.recover();
        await this.#requests.recover();
        await this.#serve(stop);
      } catch (error) {
        if (stop.aborted) return;
        this.#noteOutage(error);
        await sleep(this.#retryMs * (0.75 + Math.random() / 4), undefined, { signal: stop }).catch(() => {});
        this.#retryMs = Math.min(this.#retryMs * 2, RETRY_MS.longest);
      }
    }
  }

  #prune(): void {
    try {
      this.#requests.prune();
    } catch (error) {
      this.around.log(`Old copies of files were not removed. ${causeOf(error)}`);
    }
  }

  #noteOutage(error: unknown): void {
    if (isBarred(error) && error.details.status && !this.around.link.hasNewToken()) {
      throw new Refusal(
        error.code,
        `The console does not accept this as a host's token. ${error.message} Run \`countersign connect hermes\`, or give another.`,
      );
    }
    if (!this.#isInOutage) this.around.log(`${causeOf(error)} Trying again until it works.`);
    this.around.setTrouble(causeOf(error));
    this.#isInOutage = true;
  }

  /** One connection, until it fails or the companion is stopped. */
  async #serve(stop: AbortSignal): Promise<void> {
    const connection = new AbortController();
    const end = (reason?: unknown): void => {
      connection.abort(reason);
      this.#work.wake();
      this.#jobsDone.wake();
    };
    stop.addEventListener("abort", end);
    let polling: Promise<unknown> | undefined;
    try {
      const client = await this.around.link.open(stop);
      const api = new HostApi(client, connection.signal);
      // A job that was cut short with no journal, such as a discard, must also be settled before the first report.
      this.#offered = await this.#ownJobs(api, 0);
      this.#reporter.forget();
      const polls = [this.#poll(api, connection.signal), this.#lane.poll(api, connection.signal, end)];
      polling = Promise.all(polls.map((poll) => poll.catch(end)));
      await this.#takeTurn(api);
      // After the first report, so that the console knows the profiles that they speak of.
      const beside = (this.around.sideTasks ?? []).map((task) => task({ client, signal: connection.signal }));
      polling = Promise.all([polling, ...beside.map((task) => task.catch(end))]);
      this.around.log(`Connected to ${api.url}.`);
      this.around.setTrouble("");
      [this.#isInOutage, this.#retryMs] = [false, RETRY_MS.first];
      while (!stop.aborted) {
        const pause = this.#reporter.lookMs * LOOK_MS.perMsSpent;
        await this.#work.wait(Math.min(Math.max(pause, LOOK_MS.shortest), LOOK_MS.longest));
        if (!this.#offered && !this.#lane.isWaiting)
          await sleep(SETTLE_MS + Math.min(this.#reporter.lookMs * 4, LOOK_MS.shortest));
        connection.signal.throwIfAborted();
        await this.#takeTurn(api);
      }
    } catch (error) {
      throw connection.signal.aborted ? connection.signal.reason : error;
    } finally {
      stop.removeEventListener("abort", end);
      end();
      await polling;
    }
  }

  async #poll(api: HostApi, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      if (this.#offered) await this.#jobsDone.wait(BUSY_HEARTBEAT_MS);
      const asked = performance.now();
      const offered = await this.#ownJobs(api, LONG_POLL_SECONDS);
      if (offered.length > 0) {
        this.#offered = offered;
        this.#work.wake();
      } else {
        await sleep(Math.max(0, asked + REPOLL_MS - performance.now()), undefined, { signal });
      }
    }
  }

  /** Two homes on one machine are one host to the console, so the other's jobs come here too. */
  async #ownJobs(api: HostApi, waitSeconds: number): Promise<Job[]> {
    const jobs = (await api.jobs(waitSeconds)).flatMap((job) => jobSchema.safeParse(job).data ?? []);
    return jobs.filter(({ home }) => belongsToHome(this.around.bounds, home));
  }

  async #takeTurn(api: HostApi): Promise<void> {
    await this.#deliver(api);
    await this.#lane.takeTurn(api, (home) => this.#reporter.forget(home));
    const jobs = this.#offered;
    if (jobs) {
      let ran = 0;
      for (const job of jobs) if (await this.#do(api, job)) ran++;
      if (jobs.length > 0 && ran === 0) await sleep(SETTLE_MS);
      this.#offered = undefined;
      this.#jobsDone.wake();
    }
    await this.#reporter.report(api);
  }

  async #do(api: HostApi, job: Job): Promise<boolean> {
    if (!(await api.claim(job.jobId))) return false;
    await this.#runner.run(job);
    this.#reporter.forget(job.home);
    await this.#deliver(api, `The ${job.kind} of ${job.subsystem} record ${job.id} in ${job.home}`);
    return true;
  }

  async #deliver(api: HostApi, subject?: string): Promise<void> {
    for (const [jobId, outcome] of this.#runner.undelivered()) {
      try {
        await api.outcome(jobId, outcome);
      } catch (error) {
        if (!isDeclined(error)) throw error;
        this.around.log(`The console refused the outcome of job ${jobId}. ${error.message}`);
      }
      this.#runner.delivered(jobId);
      this.around.log(`${subject ?? `Job ${jobId}`}: ${outcome.status}. ${outcome.reason ?? ""}`);
    }
  }
}
