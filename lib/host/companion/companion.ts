import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/core/errors";
import { isRefusal } from "@/lib/core/refusal";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import type { CanaryJobs } from "../canary/jobs";
import type { HermesHome } from "../hermes/home";
import { JobRunner } from "../jobs/runner";
import { Snapshots } from "../undo/snapshots";
import type { SnapshotStore } from "../store/store";
import type { Bounds } from "./bounds";
import { type Client, Connection } from "./connection";
import { HomeReporter } from "./home-reporter";
import { JobQueue } from "./job-queue";

/** A late outcome can come as soon as the console is back, and its read-back does not wait long. */
const RETRY_MS = { first: 250, longest: (UNDO_LIMITS.waitSeconds * 1000) / 4 };
/** Files are looked at about once a second, or less often when that would take over a hundredth of the time. */
const LOOK_MS = { shortest: 1000, longest: 15_000, perMsSpent: 100 };
/** Lets a burst of writes end before it is read. A large home waits longer. */
const SETTLE_MS = 100;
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

/**
 * Work that changes none of the agent's files, and so runs in the background, anew for each connection. Throwing
 * ends the connection, so it should throw only when the console cannot be reached.
 */
export type SideTask = (connection: Connection) => Promise<void>;

/** Tells the console of an agent. */
export interface Reporter {
  /** How long the last look at the files took. */
  readonly lookMs: number;
  /** Has the profile in this folder, or everything, reported next time whether or not it has changed. */
  forget(path?: string): void;
  report(connection: Connection): Promise<void>;
}

export interface CompanionSetting {
  bounds: Bounds;
  home: HermesHome;
  /** Asked again after each outage, since the address or the token may have changed. */
  openClient(stop: AbortSignal): Promise<Client>;
  /** Given why a connection failed. It throws if trying again is no use. */
  checkFailure?(error: unknown): void;
  /** Besides the stored ones. */
  workspaces?: string[];
  store: SnapshotStore;
  /** Whether another agent's undo, which shares the store, is not over. */
  isAnothersUndo?(id: string): boolean;
  /** For an agent that is not Hermes, of which only undo is asked. */
  reporter?: Reporter;
  canary?: CanaryJobs;
  sideTasks?: SideTask[];
  log(line: string): void;
  /** Given the cause of an outage, and an empty one when it is over. */
  setTrouble(cause: string): void;
}

/** The companion's loop for one agent. It does the console's jobs, and reports the files of a Hermes home. */
export class Companion {
  readonly #runner: JobRunner;
  readonly #jobs: JobQueue;
  readonly #reporter: Reporter;
  /** Woken by a job that changes files, by a change to a file, and by the end of the connection. */
  readonly #idle = new WakeableSleep();
  #failuresInARow = 0;

  constructor(private readonly setting: CompanionSetting) {
    const { bounds, home, log, canary, reporter } = setting;
    const snapshots = new Snapshots(setting.store);
    this.#runner = new JobRunner({ bounds, home, log, snapshots }, setting.workspaces);
    this.#jobs = new JobQueue({
      bounds,
      log,
      canary,
      undoOnly: reporter !== undefined,
      runner: this.#runner,
      onWaiting: this.#idle.wake,
    });
    this.#reporter = reporter ?? new HomeReporter(bounds, log, this.#idle.wake, canary?.taskCount);
  }

  /** Connects, and does so again after each outage, until `stop`. */
  async run(stop: AbortSignal): Promise<void> {
    this.#prune();
    const pruning = setInterval(() => this.#prune(), PRUNE_MS).unref();
    stop.addEventListener("abort", () => clearInterval(pruning));
    while (!stop.aborted) {
      try {
        await this.#runner.recover();
        await this.#serve(new Connection(await this.setting.openClient(stop), stop));
      } catch (error) {
        if (!stop.aborted) await this.#waitToRetry(error, stop);
      }
    }
  }

  /** Takes a project's first checkpoint in the background, so that no call has to wait for it. */
  beginCheckpoint(project: string): void {
    void this.#runner.beginCheckpoint(this.setting.home.path, project);
  }

  /** Ends only by throwing why the connection ended. */
  async #serve(connection: Connection): Promise<never> {
    const { log, setTrouble, sideTasks = [] } = this.setting;
    const { signal } = connection;
    signal.addEventListener("abort", this.#idle.wake);
    try {
      this.#reporter.forget();
      // A job that was cut short with no journal, such as a discard, must also be settled before the first report.
      await this.#jobs.open(connection);
      await this.#changeThenReport(connection);
      // After the first report, so that the console knows the profiles that they speak of.
      for (const task of sideTasks) connection.inBackground(task(connection));
      log(`Connected to ${connection.client.url}.`);
      setTrouble("");
      this.#failuresInARow = 0;
      for (;;) {
        await this.#waitForWork();
        signal.throwIfAborted();
        await this.#changeThenReport(connection);
      }
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      await connection.close();
    }
  }

  /** Never both at once, or the console would take the companion's own write for someone else's. */
  async #changeThenReport(connection: Connection): Promise<void> {
    await this.#jobs.changeFiles(connection, (home) => this.#reporter.forget(home));
    await this.#reporter.report(connection);
  }

  async #waitForWork(): Promise<void> {
    const { lookMs } = this.#reporter;
    await this.#idle.wait(Math.min(Math.max(lookMs * LOOK_MS.perMsSpent, LOOK_MS.shortest), LOOK_MS.longest));
    if (!this.#jobs.hasWaiting) await sleep(SETTLE_MS + Math.min(lookMs * 4, LOOK_MS.shortest));
  }

  async #waitToRetry(error: unknown, stop: AbortSignal): Promise<void> {
    if (isRefusal(error) && error.details.otherRelease) throw error;
    this.setting.checkFailure?.(error);
    if (this.#failuresInARow === 0) this.setting.log(`${messageOf(error)} Trying again until it works.`);
    this.setting.setTrouble(messageOf(error));
    const ms = Math.min(RETRY_MS.first * 2 ** this.#failuresInARow++, RETRY_MS.longest);
    await sleep(ms * (0.75 + Math.random() / 4), undefined, { signal: stop }).catch(() => {});
  }

  #prune(): void {
    try {
      this.#runner.prune(this.setting.isAnothersUndo);
    } catch (error) {
      this.setting.log(`Old copies of files were not removed. ${messageOf(error)}`);
    }
  }
}
