// An agent may be waiting for a snapshot, so long work lets other work in every few milliseconds.
import { setImmediate as breathe } from "node:timers/promises";

const TURN_MS = 20;

export class Turns {
  #since = performance.now();

  get isOver(): boolean {
    return performance.now() - this.#since > TURN_MS;
  }

  async rest(): Promise<void> {
    await breathe();
    this.#since = performance.now();
  }
}

/** Runs works that yield wherever they can pause. */
export async function inTurns(works: Iterable<void>[]): Promise<void> {
  const turns = new Turns();
  for (const work of works) {
    const steps = work[Symbol.iterator]();
    while (!steps.next().done) if (turns.isOver) await turns.rest();
  }
}
