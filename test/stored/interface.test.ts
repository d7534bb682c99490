import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { breaks, presentInterface, RELEASED_INTERFACE } from "./interface";

const released = JSON.parse(readFileSync(RELEASED_INTERFACE, "utf8"));

it("keeps every released command, flag, route and field", () => {
  expect(breaks(released, presentInterface())).toEqual([]);
});

it("notices each kind of break", () => {
  const changed = presentInterface();
  delete changed["POST /freeze"];
  const [start, propose] = [changed["countersign start"]!, changed["POST /actions"]!];
  start.takes = start.takes.replace("--demo", "--tour");
  propose.gives = propose.gives.replace("findings.rule", "findings.id");
  propose.requires += " cwd";
  expect(breaks(released, changed).sort()).toEqual([
    "POST /actions no longer gives findings.rule",
    "POST /actions now requires cwd",
    "POST /freeze is gone",
    "countersign start no longer takes --demo",
  ]);
});
