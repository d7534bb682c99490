import { setTimeout as sleep } from "node:timers/promises";
import { Companion, type CompanionSetting } from "@/lib/host/companion/companion";
import { noteProject } from "@/lib/host/companion/projects";
import { claimHome } from "@/lib/host/companion/state";
import { causeOf } from "../terminal";
import { type Link, stopIfBarred } from "./link";
import type { AgentStatus } from "./protocol";

const LOOK_MS = 10;

/** All that differs from one agent to the next. */
export type AgentSetting = Omit<CompanionSetting, "openClient" | "checkFailure" | "setTrouble"> & {
  link: Link;
};

/** The companion's work for one agent: its lock, its connection to its console, and how that is going. */
export class Serving {
  state: AgentStatus["state"] = "starting";
  trouble = "It is starting.";
  /** Gives the error that ended it, if one did. */
  readonly ended: Promise<unknown>;
  endedAt?: number;
  readonly #stop = new AbortController();
  readonly #begun = new Set<string>();
  #setting?: AgentSetting;
  #companion?: Companion;

  constructor(open: () => AgentSetting) {
    this.ended = this.#run(open)
      .catch((error: unknown) => {
        [this.state, this.trouble] = ["failed", causeOf(error)];
        return error;
      })
      .finally(() => (this.endedAt = performance.now()));
  }

  get isStopping(): boolean {
    return this.#stop.signal.aborted;
  }

  get workspaces(): string[] {
    return this.#setting?.workspaces ?? [];
  }

  async #run(open: () => AgentSetting): Promise<void> {
    const { link, ...setting } = (this.#setting = open());
    const release = await claimHome(setting.bounds, setting.home);
    try {
      this.#companion = new Companion({
        ...setting,
        openClient: link.open,
        checkFailure: (error) => stopIfBarred(link, error),
        setTrouble: (cause) => void ([this.state, this.trouble] = [cause ? "retrying" : "connected", cause]),
      });
      await this.#companion.run(this.#stop.signal);
    } finally {
      this.#stop.abort();
      await link.close?.();
      release();
    }
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.ended;
  }

  /** Waits until its first try to connect is over. */
  async started(ms: number): Promise<void> {
    const deadline = performance.now() + ms;
    while (this.state === "starting" && !this.isStopping && performance.now() < deadline)
      await sleep(LOOK_MS);
  }

  cover(project: string): void {
    if (this.#setting) noteProject(this.#setting.home, project);
  }

  /** Once for each folder, since a read takes no checkpoint. */
  beginCheckpoint(folder: string): void {
    if (this.state !== "connected" || this.#begun.has(folder)) return;
    this.#begun.add(folder);
    this.#companion?.beginCheckpoint(folder);
  }
}
