import { type CanaryResult, type CanaryRules, canaryRulesSchema } from "@/lib/core/api/canary";
import type { WireJob } from "@/lib/core/api/companion-jobs";
import { conclude, type Report } from "@/lib/core/canary/report";
import { messageOf } from "@/lib/core/errors";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { byHash, changeDigest } from "@/lib/core/staged/digest";
import type { Bounds } from "../companion/bounds";
import { confine } from "../companion/confine";
import { type Connection, isDeclined } from "../companion/connection";
import { profileAt } from "../companion/profiles";
import { readPreview } from "../staged/read-previews";
import { type Change, stagedChange } from "./change";
import { type Clone, cloneProfile } from "./clone";

const HEARTBEAT_MS = 5000;
const FAREWELL_MS = 2000;

interface Watch {
  stop: AbortSignal;
  onRun(progress: { done: number }): void;
}

/** Runs each task of the companion's set, before and after the change. */
export type Replayer = (rules: CanaryRules, run: Watch & { clone: Clone; change: Change }) => Promise<Report>;

function stopped(reason: string): CanaryResult {
  return { status: "stopped", reason: reason.slice(0, 2000) || "It failed, with no cause given." };
}

/** Does the canary runs that the console asks for, one at a time. */
export class CanaryJobs {
  #latest: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly bounds: Bounds,
    private readonly log: (line: string) => void,
    readonly taskCount: number,
    private readonly replay: Replayer,
  ) {}

  /** The heartbeat keeps the job's lease, also while it waits for an earlier one. */
  async run(connection: Connection, job: WireJob<"canary">): Promise<void> {
    const calledOff = new AbortController();
    let runsDone = 0;
    const sayProgress = (): void =>
      void connection
        .post(`/jobs/${job.id}/progress`, { runsDone })
        .catch((error: unknown) => isDeclined(error) && calledOff.abort(error));
    const watch: Watch = {
      stop: AbortSignal.any([connection.signal, calledOff.signal]),
      onRun({ done }) {
        runsDone = done;
        sayProgress();
      },
    };
    const heartbeat = setInterval(sayProgress, HEARTBEAT_MS);
    const ended = this.#latest.then(() => this.#claimAndRun(connection, job, watch));
    this.#latest = ended.catch(() => undefined);
    await ended.finally(() => clearInterval(heartbeat));
  }

  async #claimAndRun(connection: Connection, job: WireJob<"canary">, watch: Watch): Promise<void> {
    const rules = await connection.claimJob(job.id);
    if (!rules) return;
    this.log(`Trying the record ${job.body.id} of ${job.home} in a canary.`);
    let result: CanaryResult;
    try {
      const report = await this.#replayReviewed(job, parseOrRefuse(canaryRulesSchema, rules), watch);
      result = { status: "finished", report };
    } catch (error) {
      if (connection.signal.aborted) result = stopped("The companion was stopped, or lost its connection.");
      else if (!watch.stop.aborted) result = stopped(messageOf(error));
      else return this.log(`The console called the canary run off. ${messageOf(watch.stop.reason)}`);
    }
    await this.#deliver(connection, job.id, result);
  }

  async #replayReviewed(
    { home, body }: WireJob<"canary">,
    rules: CanaryRules,
    watch: Watch,
  ): Promise<Report> {
    const profile = profileAt(this.bounds, home);
    const clone = await cloneProfile(profile, this.bounds);
    const item = readPreview(profile.path, "skills", body.id);
    const preview = item && confine(this.bounds, profile.path, item.preview);
    if (!preview || changeDigest(byHash(preview)) !== body.changeDigest)
      throw new Refusal("conflict", "The record or its files are no longer as they were shown.");
    return this.replay(rules, { ...watch, clone, change: stagedChange(clone, preview) });
  }

  async #deliver(connection: Connection, id: string, result: CanaryResult): Promise<void> {
    const said = result.status === "finished" ? `${conclude(result.report).summary}.` : result.reason;
    this.log(`The canary run ${result.status}: ${said}`);
    const send = (answer: CanaryResult): Promise<void> =>
      connection.answerJob(
        id,
        answer,
        connection.signal.aborted ? AbortSignal.timeout(FAREWELL_MS) : undefined,
      );
    await send(result).catch(async (error: unknown) => {
      if (!isDeclined(error)) throw error;
      // If this fails too, the job comes again, and its second claim ends the run.
      await send(stopped(`The console refused the result. ${error.message}`)).catch(() => undefined);
    });
  }
}
