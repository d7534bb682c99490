import { describe, expect, it } from "vitest";
import { wordsOf } from "../../shell/data";
import { judgeShell } from "../commands";
import { RULES } from "../commands/rules";
import { NOWHERE, SHOP } from "../commands/verdict.test-helper";
import { ALL_PROGRAMS } from ".";

const RECORDS = ALL_PROGRAMS.flatMap((programs) => Object.entries(programs));

function worstRule(command, place) {
  for (const hit of judgeShell(command, place).hits) {
    const rule = Object.values(RULES).find(
      ({ id, reason }) => hit.rule === id && hit.reason.endsWith(reason),
    );
    if (rule) return rule;
  }
}

const gist = (rule) => rule && [rule.id, rule.reason];

describe("the programs' records", () => {
  it("give each program one record", () => {
    const names = RECORDS.flatMap(([names]) => wordsOf(names));
    expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
  });

  it("have an example of every rule that they name", () => {
    const shown = new Set(RECORDS.flatMap(([, { examples = {} }]) => Object.keys(examples)));
    const used = RECORDS.flatMap(([, { holds = {} }]) => Object.keys(holds));
    expect(used.filter((name) => !shown.has(name))).toEqual([]);
  });

  it("refer to well-formed rules", () => {
    for (const rule of Object.values(RULES)) {
      expect(rule.id).toMatch(/^[a-z]+(_[a-z]+)*$/);
      expect(rule.reason).toMatch(/^[A-Z].*\.$/);
      expect(rule.score === 10).toBe(rule.floor === true);
    }
  });

  it.each(RECORDS.filter(([, { examples }]) => examples))("judge their examples: %s", (_, { examples }) => {
    for (const [name, commands] of Object.entries(examples))
      for (const command of commands)
        for (const place of [NOWHERE, SHOP])
          expect.soft(gist(worstRule(command, place)), command).toEqual(gist(RULES[name]));
  });
});
