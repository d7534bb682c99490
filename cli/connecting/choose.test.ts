import { expect, test } from "vitest";
import { pickedBy } from "./choose";

test.for<[string, string | undefined]>([
  ["y", "abc"],
  ["YES", "abc"],
  ["", ""],
  ["n", ""],
  ["3, 1", "ac"],
  ["-2", "ac"],
  ["-1 -3", "b"],
  ["1 -2", undefined],
  ["-1 2", undefined],
  ["1-3", undefined],
  ["4", undefined],
  ["0", undefined],
  ["yes but", undefined],
])("the answer %j picks %j", ([answer, picked]) => {
  expect(pickedBy(answer, ["a", "b", "c"])?.join("")).toBe(picked);
});
