import fc from "fast-check";
import { expect, it } from "vitest";
import { toSegments } from "./segments";

it("counts spans in code points, and merges those that overlap", () => {
  expect(
    toSegments("😀 rm -r a", [
      [2, 4],
      [3, 7],
    ]),
  ).toEqual([
    { text: "😀 ", risky: false },
    { text: "rm -r", risky: true },
    { text: " a", risky: false },
  ]);
});

it("never drops or repeats a character", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "\n", "😀", "word ".repeat(40)),
    maxLength: 80,
    size: "max",
  });
  const spans = fc.array(
    fc.tuple(fc.nat(3000), fc.nat(50)).map(([start, length]): [number, number] => [start, start + length]),
  );
  const property = fc.property(text, spans, (display, marked) => {
    expect(
      toSegments(display, marked)
        .map((segment) => segment.text)
        .join(""),
    ).toBe(display);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});
