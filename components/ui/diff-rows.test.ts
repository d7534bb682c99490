import fc from "fast-check";
import { expect, it } from "vitest";
import { diffBlocks, diffRows } from "./diff-rows";

it("pairs a replaced line with its replacement, and marks only the words that differ", () => {
  const [, changed] = diffRows(
    diffBlocks("Intro\nCall back within 2 days.\n", "Intro\nCall back within 4 hours.\n"),
    true,
  );
  const marked = changed!.cells.map((line) =>
    line!.words!.filter((word) => word.changed).map((word) => word.text),
  );
  expect(marked).toEqual([
    ["2", "days"],
    ["4", "hours"],
  ]);
});

it("shows every line of a text that changed too much to compare", () => {
  const text = (word: string) => Array.from({ length: 1500 }, (_, index) => `${word} ${index}\n`).join("");
  expect(diffRows(diffBlocks(text("old"), text("new")), false)).toHaveLength(3000);
});

it("numbers each line as its own text does, and hides no changed line", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "", "a b", "+a", "-b", "\\ c"), {
    maxLength: 30,
    size: "max",
  });
  const property = fc.property(lines, lines, (before, after) => {
    const text = (list: string[]) => list.map((line) => `${line}\n`).join("");
    const shown = diffRows(diffBlocks(text(before), text(after)), false).map(({ cells }) => cells[0]!);
    for (const line of shown)
      expect(line.text).toBe(line.after ? after[line.after - 1] : before[line.before! - 1]);
    const kept = before.filter(
      (_, index) => !shown.some((line) => line.kind === "removed" && line.before === index + 1),
    );
    expect(kept).toEqual(
      after.filter((_, index) => !shown.some((line) => line.kind === "added" && line.after === index + 1)),
    );
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});
