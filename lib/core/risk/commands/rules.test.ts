import { describe, expect, it } from "vitest";
import { CODE_SIGNALS } from "../code/signals";
import { PATH_RULES } from "../paths/rules";
import { judgeShell } from ".";
import { SIGNALS } from "./signals";

const ALL = [...PATH_RULES, ...Object.values(SIGNALS), ...Object.values(CODE_SIGNALS)];

const PLACES = [
  { trustedHosts: [] },
  { cwd: "/home/dana/shop", home: "/home/dana", agentHome: "/home/dana/.hermes", trustedHosts: [] },
];

describe.each(ALL)("$id ($score)", (rule) => {
  const raises = (command, place) =>
    judgeShell(command, place).hits.some((hit) => hit.rule === rule.id && hit.reason.endsWith(rule.reason));

  it("is well formed", () => {
    expect(rule.id).toMatch(/^[a-z]+(_[a-z]+)*$/);
    expect(rule.reason).toMatch(/^[A-Z].*\.$/);
    expect(rule.score === 10).toBe(rule.floor === true);
    expect(Math.min(rule.match.length, rule.ignore.length)).toBeGreaterThan(0);
  });

  it("matches its examples and ignores its look-alikes", () => {
    for (const place of PLACES) {
      expect.soft(rule.match.filter((command) => !raises(command, place))).toEqual([]);
      expect.soft(rule.ignore.filter((command) => raises(command, place))).toEqual([]);
    }
  });
});
