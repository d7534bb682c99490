import { expect, it } from "vitest";
import { arrange } from "./arrange";

const card = (id: string, state = "held", sameAs = id) => ({ id, state, sameAs });

it("keeps each card's place whatever order the server sends", () => {
  const first = arrange([], [card("b"), card("c")]);
  expect(arrange(first, [card("a"), card("c", "rejected")]).map((slot) => slot.card)).toEqual([
    card("b"),
    card("c", "rejected"),
    card("a"),
  ]);
});

it("folds a repeat only while its twin waits", () => {
  const slots = arrange([], [card("a", "settled", "x"), card("b", "held", "x"), card("c", "held", "x")]);
  expect(slots.map(({ repeat }) => repeat)).toEqual([false, false, true]);
});
