import { expect, it } from "vitest";
import { nextState, STATES, TRANSITIONS, type State, type Transition } from "./lifecycle";

const successors = (state: State) =>
  [...new Set(Object.keys(TRANSITIONS).flatMap((via) => nextState(state, via as Transition) ?? []))].sort();

it("allows exactly the moves of the lifecycle", () => {
  expect(Object.fromEntries(STATES.map((state) => [state, successors(state)]))).toEqual({
    held: ["approved", "cancelled", "expired", "rejected"],
    approved: ["cancelled", "expired", "released"],
    released: ["failed", "settled", "unknown"],
    unknown: ["failed", "settled"],
    settled: ["reversing"],
    reversing: ["failed", "settled", "undone"],
    blocked: [],
    rejected: [],
    expired: [],
    cancelled: [],
    failed: ["reversing"],
    undone: ["reversing"],
  });
});
