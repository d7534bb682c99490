import fc from "fast-check";
import { expect, it } from "vitest";
import { toSegments } from "./segments";

it("counts spans in code points, and merges those that overlap", () => {
  expect(
    toSegments(
      "😀 rm -r a",
      [
        [2, 4],
        [3, 7],
      ],
      true,
    ),
  ).toEqual([
    { text: "😀 ", kind: "plain" },
    { text: "rm -r", kind: "risky" },
    { text: " a", kind: "plain" },
  ]);
});

it("folds a long harmless stretch, but not the risky end or a text with no span", () => {
  const text = `${"echo step\n".repeat(60)}rm -r 2025`;
  expect(toSegments(text, [[600, 610]], true).map(({ kind }) => kind)).toEqual([
    "plain",
    "folded",
    "plain",
    "risky",
  ]);
  expect(toSegments(text, [], true)).toEqual([{ text, kind: "plain" }]);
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
      toSegments(display, marked, true)
        .map((segment) => segment.text)
        .join(""),
    ).toBe(display);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});
