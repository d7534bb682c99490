import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { type JobAnswer, wireJobSchema, type WireJob } from "@/lib/core/api/companion-jobs";
import { changesFiles, type RequestRunner } from "@/lib/host/undo/requests";
import { type HostApi, isDeclined } from "./host-api";

const LONG_POLL_SECONDS = 25;
/** An empty answer that comes at once must not make a busy loop. */
const REPOLL_MS = 250;
/** An older console has no such route. */
const DECLINED_MS = 10_000;
const MOST_BUSY = 1000;

const NOT_UNDERSTOOD: JobAnswer = {
  status: "refused",
  reason: "The companion on the agent's machine does not understand this request. Update it.",
};

/**
 * The console's requests. An agent waits for those that only look, so they are answered as they come. Those that
 * change files wait for `takeTurn`.
 */
export class RequestLane {
  readonly #busy = new Set<string>();
  /** The console would not take their answers, so they come again, and must not run again. */
  readonly #declined = new Set<string>();
  #waiting: WireJob[] = [];

  constructor(
    private readonly runner: RequestRunner,
    private readonly home: string,
    private readonly log: (line: string) => void,
    private readonly wantTurn: () => void,
  ) {}

  get isWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  /** For one connection. What it leaves unanswered comes again on the next. */
  async poll(api: HostApi, signal: AbortSignal, fail: (error: unknown) => void): Promise<void> {
    this.#waiting = [];
    this.#busy.clear();
    this.runner.reconnected();
    for (const [id] of this.runner.undelivered()) this.#busy.add(id);
    while (!signal.aborted) {
      const asked = performance.now();
      const busy = new Set([...this.#declined, ...this.#busy].slice(-MOST_BUSY));
      const items = await api.requests(this.home, [...busy], LONG_POLL_SECONDS);
      let taken = 0;
      for (const item of items ?? []) {
        const id = z.object({ id: z.uuid() }).safeParse(item).data?.id;
        if (!id || busy.has(id) || this.#busy.has(id) || this.#declined.has(id)) continue;
        this.#busy.add(id);
        taken++;
        this.#take(api, id, wireJobSchema.safeParse(item).data).catch(fail);
      }
      const pause = items ? asked + REPOLL_MS - performance.now() : DECLINED_MS;
      if (taken === 0) await sleep(Math.max(0, pause), undefined, { signal });
    }
  }

  /** `onChange` is told of each profile whose files may have changed. */
  async takeTurn(api: HostApi, onChange: (home: string) => void): Promise<void> {
    await this.#deliver(api);
    for (let request = this.#waiting.shift(); request; request = this.#waiting.shift()) {
      await this.runner.change(request);
      onChange(request.home);
      await this.#deliver(api, `The ${request.body.kind} in ${request.home}`);
    }
  }

  async #take(api: HostApi, id: string, request: WireJob | undefined): Promise<void> {
    if (!request || !changesFiles(request)) {
      return this.#answer(api, id, request ? await this.runner.read(request) : NOT_UNDERSTOOD);
    }
    this.#waiting.push(request);
    this.wantTurn();
  }

  async #deliver(api: HostApi, subject?: string): Promise<void> {
    for (const [id, answer] of this.runner.undelivered()) {
      await this.#answer(api, id, answer);
      this.runner.delivered(id);
      this.log(`${subject ?? `Request ${id}`}: ${answer.status}. ${"reason" in answer ? answer.reason : ""}`);
    }
  }

  async #answer(api: HostApi, id: string, answer: JobAnswer): Promise<void> {
    try {
      await api.answer(id, answer);
    } catch (error) {
      if (!isDeclined(error)) throw error;
      if (error.code !== "not_found") {
        this.#declined.add(id);
        this.log(`The console refused the answer to request ${id}. ${error.message}`);
      }
    }
    this.#busy.delete(id);
  }
}
