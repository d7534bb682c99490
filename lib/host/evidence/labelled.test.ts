import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { project } from "./project.test-helper";

// Model-labelled, without sight of the rules. The commands are text to classify: never run them.
const CASES = readFileSync(new URL("fixtures/effects.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

it.each([...new Set(CASES.map(({ area }) => area))])(
  "stops what is labelled so, and no more: %s",
  async (area) => {
    const wrong = [];
    for (const each of CASES.filter((one) => one.area === area)) {
      const { verdict } = (await project(each)).judge(each.command);
      if ((verdict === "allow") !== (each.expect === "allow")) wrong.push([each.id, each.command, verdict]);
    }
    expect(wrong).toEqual([]);
  },
);
