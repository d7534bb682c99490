import { join } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { Checkpoints } from "@/lib/host/checkpoints/checkpoints";
import type { CompanionFolder } from "@/lib/host/companion/folder";
import { projectAt, surroundingsOf } from "@/lib/host/companion/projects";
import { keyOf, registeredAgents, servedHome } from "@/lib/host/companion/registry";
import { stateFolder } from "@/lib/host/companion/state";
import { entryAt } from "@/lib/host/files";
import { DEFAULT_BUDGET_MIB, SnapshotStore } from "@/lib/host/store/store";
import { causeOf } from "../terminal";
import { type Log, type OwnSetting, registeredSetting } from "./agent-settings";
import type { AgentStatus } from "./protocol";
import { Serving } from "./serving";

const RETRY_MS = 15_000;
const CONNECT_MS = 4000;

/** The agents that one companion serves: those in the registry, and the homes that `countersign host` was given. */
export class Agents {
  readonly store: SnapshotStore;
  readonly #serving = new Map<string, Serving>();
  /** Each with the budget on its command line. */
  readonly #given = new Map<string, number | undefined>();
  #isStopped = false;
  /** So that no agent is ever served twice. */
  #changes: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly folder: CompanionFolder,
    private readonly log: Log,
    private readonly forAll: { workspaces: string[]; budgetMiB?: number },
  ) {
    this.store = new SnapshotStore(folder, forAll.budgetMiB);
  }

  get isEmpty(): boolean {
    return this.#serving.size === 0;
  }

  statuses(): AgentStatus[] {
    return [...this.#serving].map(([key, { state, trouble, workspaces }]) => ({
      key,
      state,
      trouble,
      workspaces,
    }));
  }

  /** Follows the registry. One that has failed is tried again after a while, or at once if it is `renewed`. */
  reload(renewed?: string): Promise<void> {
    return this.#inTurn(async () => {
      const wanted = new Map(registeredAgents(this.folder).map((agent) => [keyOf(agent), agent]));
      for (const key of this.#serving.keys())
        if (!wanted.has(key) && !this.#given.has(key)) await this.#drop(key);
      for (const [key, agent] of wanted) {
        const earlier = this.#serving.get(key);
        const isDue = (earlier?.endedAt ?? Infinity) < performance.now() - RETRY_MS;
        if (this.#isStopped || this.#given.has(key) || (earlier && !isDue && key !== renewed)) continue;
        await earlier?.stop();
        const log: Log = (line) => this.log(`${agent.path}: ${line}`);
        const serving = this.#start(key, () =>
          registeredSetting(this.folder, agent, this.forAll.workspaces, log),
        );
        void serving.ended.then(
          (error) => error && serving.trouble !== earlier?.trouble && log(serving.trouble),
        );
      }
    });
  }

  /** Serves a Hermes home by a command line's flags, until `stop`. Throws what ends it sooner. */
  async serveGiven(setting: OwnSetting, budgetMiB: number | undefined, stop: AbortSignal): Promise<void> {
    const { path } = setting.home;
    const key = keyOf({ kind: "hermes", path });
    const serving = await this.#inTurn(async () => {
      if (this.#given.has(key) && !this.#serving.get(key)?.isStopping)
        throw new Refusal("conflict", `A companion is already running for ${path}.`);
      await this.#drop(key);
      this.#given.set(key, budgetMiB);
      this.#setBudget();
      setting.log(`Watching ${path}. Stop with Ctrl-C.`);
      return this.#start(key, () => setting);
    });
    if (stop.aborted || this.#isStopped) void serving.stop();
    stop.addEventListener("abort", () => void serving.stop());
    const error = await serving.ended;
    await this.#inTurn(async () => {
      if (this.#serving.get(key) !== serving) return;
      this.#serving.delete(key);
      this.#given.delete(key);
      this.#setBudget();
    });
    if (error) throw error;
  }

  /** Makes the project at `cwd` one of this agent's workspaces. False if the agent cannot be served. */
  async cover(key: string, cwd: string | undefined): Promise<boolean> {
    if (!this.#serving.has(key)) await this.reload();
    const serving = this.#serving.get(key);
    if (!serving) return false;
    let project: string | undefined;
    try {
      project = cwd ? projectAt(cwd, surroundingsOf(this.folder)) : undefined;
      if (project) serving.cover(project);
    } catch (error) {
      this.log(`The project at ${cwd} could not be noted. ${causeOf(error)}`);
    }
    await serving.started(CONNECT_MS);
    // After the answer, for which the agent waits.
    if (project) setImmediate(() => serving.beginCheckpoint(project));
    return serving.state !== "failed";
  }

  async started(key: string, ms: number): Promise<void> {
    await this.#serving.get(key)?.started(ms);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#inTurn(() => Promise.all([...this.#serving.values()].map((each) => each.stop())));
    await Checkpoints.of(this.store).stop();
  }

  #start(key: string, open: () => OwnSetting): Serving {
    const isAnothersUndo = (id: string): boolean => this.#isUnfinished(id);
    const serving = new Serving(() => ({ ...open(), store: this.store, isAnothersUndo }));
    this.#serving.set(key, serving);
    return serving;
  }

  async #drop(key: string): Promise<void> {
    await this.#serving.get(key)?.stop();
    this.#serving.delete(key);
  }

  #isUnfinished(undoId: string): boolean {
    return registeredAgents(this.folder).some((agent) => {
      const home = servedHome(this.folder, agent);
      return home && entryAt(join(stateFolder(home), `restore-${undoId}.json`));
    });
  }

  /** The store is shared, so the largest budget that anyone asked for counts. */
  #setBudget(): void {
    const named = [this.forAll.budgetMiB, ...this.#given.values()].filter((each) => each !== undefined);
    this.store.budgetMiB = named.length > 0 ? Math.max(...named) : DEFAULT_BUDGET_MIB;
  }

  #inTurn<T>(change: () => Promise<T>): Promise<T> {
    const done = this.#changes.then(change);
    this.#changes = done.catch(() => {});
    return done;
  }
}
