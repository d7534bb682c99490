import { expect, it } from "vitest";
import { basisOf } from "./basis";

it.each([
  ["hold", "high_score", "consent"],
  ["allow", "grant", "consent"],
  ["allow", "low_score", "judgement"],
  ["allow", "mode_off", "mode"],
  ["allow", "mode_observe", "mode"],
  ["allow", "observed_hold", "mode"],
])("a release after %s by %s rests on %s", (verdict, rule, basis) => {
  expect(basisOf({ state: "released", verdict, rule })).toBe(basis);
  expect(basisOf({ state: "held", verdict, rule })).toBeUndefined();
});
