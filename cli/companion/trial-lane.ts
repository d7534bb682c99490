import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { type TrialResult, trialSchema, type WireTrial } from "@/lib/core/api/trials";
import { conclude, type Report } from "@/lib/core/canary/report";
import type { TaskSet } from "@/lib/core/canary/tasks";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { byHash, changeDigest } from "@/lib/core/staged/digest";
import { stagedChange } from "@/lib/host/canary/change";
import { cloneProfile } from "@/lib/host/canary/clone";
import { confine } from "@/lib/host/companion/confine";
import { profileAt } from "@/lib/host/companion/profiles";
import { findPython, type HermesPython } from "@/lib/host/hermes/python";
import { readPreview } from "@/lib/host/staged/read-previews";
import { readTaskSet } from "../canary/inputs";
import { replay, type Replay } from "../canary/replay";
import { defaultDataFolder, resolveTypedPath } from "../data-folder";
import { policyFrom } from "../policy-file";
import { causeOf } from "../terminal";
import { isDeclined } from "./host-api";
import type { Connection, SideTask, SideTaskSetting } from "./side-task";

export interface TrialLaneOptions {
  canaryTasks?: string;
  data?: string;
}

const LONG_POLL_SECONDS = 25;
const HEARTBEAT_MS = 5000;
/** An empty answer that comes at once must not make a busy loop. */
const REPOLL_MS = 1000;
const DECLINED_MS = 10_000;
const FAREWELL_MS = 2000;

const takenSchema = z.object({ items: z.array(trialSchema) });

function stopped(reason: string): TrialResult {
  return { status: "stopped", reason: reason.slice(0, 2000) || "It failed, with no cause given." };
}

/** Runs the trials that the console asks for, one at a time. */
class TrialLane {
  /** Found now, since looking for it holds up everything else. */
  readonly #python: HermesPython | undefined;
  #hasWarned = false;

  constructor(
    private readonly setting: SideTaskSetting,
    private readonly taskSet: TaskSet,
    private readonly dataFolder: string,
  ) {
    this.#python = findPython(setting.home);
  }

  async serve(connection: Connection): Promise<void> {
    const { signal } = connection;
    while (!signal.aborted) {
      const taken = await this.#take(connection);
      if (taken?.[0]) await this.#deliver(connection, taken[0], await this.#run(connection, taken[0]));
      else await sleep(taken ? REPOLL_MS : DECLINED_MS, undefined, { signal });
    }
  }

  /** Undefined if the console will not be asked, as an older one will not. */
  async #take({ client, signal }: Connection): Promise<WireTrial[] | undefined> {
    const offer = {
      home: this.setting.home.path,
      taskCount: this.taskSet.tasks.length,
      wait: LONG_POLL_SECONDS,
    };
    try {
      const answer = await client.request("POST", "/host/trials/take", offer, { signal });
      const { items } = parseOrRefuse(takenSchema, answer);
      this.#hasWarned = false;
      return items;
    } catch (error) {
      // The companion's other polls notice an outage, and a fault of this route alone must not stop them.
      signal.throwIfAborted();
      if (!this.#hasWarned && isDeclined(error))
        this.setting.log(`This console offers no trials, and may need an update. ${error.message}`);
      this.#hasWarned ||= isDeclined(error);
      return undefined;
    }
  }

  /** Undefined if the console called it off. */
  async #run({ client, signal }: Connection, trial: WireTrial): Promise<TrialResult | undefined> {
    this.setting.log(`Trying the record ${trial.recordId} of ${trial.home} in a canary.`);
    const calledOff = new AbortController();
    let runsDone = 0;
    const sayProgress = (): void =>
      void client
        .request("POST", `/host/trials/${trial.id}/progress`, { runsDone }, { signal })
        .catch((error: unknown) => isDeclined(error) && calledOff.abort(error));
    const heartbeat = setInterval(sayProgress, HEARTBEAT_MS);
    try {
      const report = await this.#replay(trial, AbortSignal.any([signal, calledOff.signal]), ({ done }) => {
        runsDone = done;
        sayProgress();
      });
      return { status: "finished", report };
    } catch (error) {
      if (signal.aborted) return stopped("The companion was stopped, or lost its connection.");
      if (!calledOff.signal.aborted) return stopped(causeOf(error));
      this.setting.log(`The console called the trial off. ${causeOf(calledOff.signal.reason)}`);
      return undefined;
    } finally {
      clearInterval(heartbeat);
    }
  }

  async #replay(trial: WireTrial, stop: AbortSignal, onRun: Replay["onRun"]): Promise<Report> {
    const { bounds } = this.setting;
    const profile = profileAt(bounds, trial.home);
    const clone = await cloneProfile(profile, bounds);
    const item = readPreview(profile.path, "skills", trial.recordId);
    const preview = item && confine(bounds, profile.path, item.preview);
    if (!preview || changeDigest(byHash(preview)) !== trial.changeDigest)
      throw new Refusal("conflict", "The record or its files are no longer as they were shown.");
    const policy = policyFrom(trial.policy, "The console's policy");
    const rules = { policy, agent: trial.agent, dataFolder: this.dataFolder };
    const change = stagedChange(clone, preview);
    return replay({ taskSet: this.taskSet, clone, change, rules, python: this.#python, stop, onRun });
  }

  async #deliver({ client, signal }: Connection, { id }: WireTrial, result?: TrialResult): Promise<void> {
    if (!result) return;
    const said = result.status === "finished" ? `${conclude(result.report).summary}.` : result.reason;
    this.setting.log(`The trial ${result.status}: ${said}`);
    const send = (body: TrialResult): Promise<unknown> =>
      client.request("POST", `/host/trials/${id}/result`, body, {
        signal: signal.aborted ? AbortSignal.timeout(FAREWELL_MS) : signal,
      });
    await send(result).catch(async (error: unknown) => {
      if (!isDeclined(error)) throw error;
      // If this fails too, the next poll ends the trial.
      await send(stopped(`The console refused the result. ${error.message}`)).catch(() => undefined);
    });
  }
}

/** The task set is read once, so nothing that the agent does later can change it. */
export function trialLane(setting: SideTaskSetting, { canaryTasks, data }: TrialLaneOptions): SideTask {
  if (canaryTasks === undefined) return async () => {};
  const dataFolder = data === undefined ? defaultDataFolder() : resolveTypedPath(data);
  const lane = new TrialLane(setting, readTaskSet(canaryTasks), dataFolder);
  return (connection) => lane.serve(connection);
}
