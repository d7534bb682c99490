import { describe, expect, it } from "vitest";
import type { Assessment } from "../risk/types";
import { rule, type Facts } from "./order";

const call = (score: number, more: Partial<Assessment> = {}): Assessment => ({
  score,
  findings: [{ rule: "own", reason: "Its own finding." }],
  failed: false,
  readOnly: score === 0,
  headline: "A call",
  display: "call",
  maskedArgs: {},
  hidesText: false,
  subjects: ["path:/srv/app/data"],
  reviewable: false,
  unknownTool: false,
  ...more,
});
const BASE: Facts = {
  mode: "smart",
  context: "interactive",
  headless: { cron: "deny", single_query: "hold", unattended: "approve" },
};
const floor = call(10, { blockedBy: { rule: "wipe_root", reason: "Wipes the root." } });
const script = (score: number) => call(score, { reviewable: true });
const rejected = (identical: boolean, subject = "path:/srv/app/data") => ({
  rejections: [
    { id: "r1", identical, subjects: [subject], headline: "Delete data", by: "The lead", reason: "Not now" },
  ],
});
const lapse = { lapses: { hold: [{ rule: "no_plan", reason: "No plan." }], warn: [] } };
const over = { reason: "Too many.", retryAfter: 9 };
const review = (answer: "release" | "refuse" | "ask") => ({ review: { answer, reason: "Because." } });

describe("the order of decision", () => {
  it.each<[string, Assessment, Partial<Facts>, string]>([
    ["a freeze stops a read, even with the mode off", call(0), { frozen: true, mode: "off" }, "block freeze"],
    ["the floor holds with the mode off", floor, { mode: "off" }, "block wipe_root"],
    ["the floor holds where headless runs are approved", floor, { context: "unattended" }, "block wipe_root"],
    [
      "a rejected call stays refused in observe mode",
      call(6),
      { ...rejected(true), mode: "observe" },
      "block rejected_repeat",
    ],
    ["a grant does not excuse a lapse", call(6), { ...lapse, grant: "Builds" }, "hold conduct"],
    ["nor does a reviewing model", script(5), { ...lapse, ...review("release") }, "hold conduct"],
    [
      "a lapse is refused in cron, granted or not",
      call(6),
      { ...lapse, grant: "Builds", context: "cron" },
      "block conduct",
    ],
    ["off releases a risky call", call(9), { mode: "off" }, "allow mode_off"],
    ["observe records what it would hold", call(9), { mode: "observe" }, "allow observed_hold"],
    ["observe is silent about the rest", call(2), { mode: "observe" }, "allow mode_observe"],
    ["a scoring error holds whatever the score", call(0, { failed: true }), {}, "hold scoring_error"],
    [
      "a scoring error is not approved headless",
      call(6, { failed: true }),
      { context: "unattended" },
      "hold scoring_error",
    ],
    ["another change to a rejected subject is held", call(2), rejected(false), "hold rejected_subject"],
    [
      "so is a change inside a rejected folder",
      call(2),
      rejected(false, "path:/srv/app"),
      "hold rejected_subject",
    ],
    [
      "and one to the folder above",
      call(2),
      rejected(false, "path:/srv/app/data/a.csv"),
      "hold rejected_subject",
    ],
    [
      "but not one to a name that only starts alike",
      call(2),
      rejected(false, "path:/srv/app/dat"),
      "allow low_score",
    ],
    ["a read of a rejected subject passes", call(0), rejected(false), "allow low_score"],
    ["4 is released", call(4), {}, "allow low_score"],
    ["5 is held", call(5), {}, "hold high_score"],
    ["manual holds a small change", call(1), { mode: "manual" }, "hold mode_manual"],
    ["manual passes a read", call(0), { mode: "manual" }, "allow low_score"],
    ["manual still holds a risky read", call(7, { readOnly: true }), { mode: "manual" }, "hold high_score"],
    ["headless deny blocks", call(6), { context: "cron" }, "block headless_deny"],
    ["headless deny leaves a low score alone", call(3), { context: "cron" }, "allow low_score"],
    ["headless hold holds", call(6), { context: "single_query" }, "hold high_score"],
    ["headless approve releases", call(6), { context: "unattended" }, "allow headless_approve"],
    ["no context holds", call(6), { context: undefined }, "hold high_score"],
    ["a model releases", script(6), review("release"), "allow model_review"],
    ["a model refuses", script(5), review("refuse"), "block model_review"],
    ["a model passes to a person", script(5), review("ask"), "hold model_review"],
    ["a model has no say at 7", script(7), review("release"), "hold high_score"],
    ["nor over other tools", call(5), review("release"), "hold high_score"],
    ["nor in manual mode", script(5), { ...review("release"), mode: "manual" }, "hold high_score"],
    [
      "nor after a rejection",
      script(5),
      { ...review("release"), ...rejected(false) },
      "hold rejected_subject",
    ],
    ["the rate limit blocks a release", call(1), { overRate: over }, "block rate_limit"],
    ["and a hold", call(6), { overRate: over }, "block rate_limit"],
    ["but does not rename a block", floor, { overRate: over }, "block wipe_root"],
    ["too many holds block a hold", call(6), { overHolds: over }, "block rate_limit"],
    ["but not a release", call(1), { overHolds: over }, "allow low_score"],
  ])("%s", (_name, assessment, facts, expected) => {
    const ruling = rule(assessment, { ...BASE, ...facts });
    expect(`${ruling.verdict} ${ruling.rule}`).toBe(expected);
    expect(ruling.findings).toEqual(expect.arrayContaining(assessment.findings));
    expect(ruling.reason !== undefined).toBe(ruling.verdict === "block");
  });

  it("wants a review only when the answer could matter", () => {
    expect(rule(script(5), BASE).reviewWanted).toBe(true);
    expect(rule(script(5), { ...BASE, overRate: over }).reviewWanted).toBeUndefined();
    expect(rule(script(5), { ...BASE, mode: "observe" }).reviewWanted).toBeUndefined();
  });
});
