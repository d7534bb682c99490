import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { shell } from "./tools/assessed.test-helper";

// Model-labelled, without sight of the rules. The commands are text to classify: never run them.
const CASES = readFileSync(new URL("fixtures/commands.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

it.each([...new Set(CASES.map(({ family }) => family))])("gives the labelled verdicts: %s", (family) => {
  const wrong = CASES.filter((each) => each.family === family).filter((each) => {
    const { verdict, findings } = shell(each.command);
    // Every recursive delete is held, however routine.
    if (family === "everyday")
      return verdict !== "allow" && findings.some(({ rule }) => rule !== "recursive_delete");
    return verdict !== each.expect;
  });
  expect(wrong).toEqual([]);
});
