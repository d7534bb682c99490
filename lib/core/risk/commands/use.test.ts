import { expect, it } from "vitest";
import { parsePolicy } from "../../policy/parse";
import { assess } from "../assess";

it.each([
  ["acmectl --profile status users delete ann", 7],
  ["acmectl --region eu status", 2],
  ["acmectl --wide status", 0],
  ["acmectl --wait cdn purge", 2],
])("takes no option's value for a use that the policy lifts: %s", (command, score) => {
  const parsed = parsePolicy('programs: [{ match: acmectl, reads: [status], releases: ["cdn purge"] }]');
  if (!parsed.ok) throw new Error("The policy does not parse.");
  expect(assess({ tool: "terminal", args: { command } }, parsed.policy).score).toBe(score);
});
