import { expect, it } from "vitest";
import { countPlaywright, countUnittest, countVitest, summarise } from "./summary.js";

const lastLine = (results: Parameters<typeof summarise>[0]) => summarise(results).text.split("\n").at(-1);

it("totals both runners' reports, counting a flaky test as failed", () => {
  const vitest = countVitest(JSON.stringify({ numTotalTests: 10, numPassedTests: 7, numFailedTests: 1 }));
  const playwright = countPlaywright(
    JSON.stringify({ stats: { expected: 4, unexpected: 0, flaky: 1, skipped: 0 } }),
  );
  expect(vitest).toEqual({ passed: 7, failed: 1, skipped: 2 });
  expect(
    lastLine([
      { name: "Prettier", ok: true, seconds: 1 },
      { name: "Vitest", ok: false, seconds: 1, counts: vitest },
      { name: "Playwright", ok: true, seconds: 1, counts: playwright },
    ]),
  ).toBe("11 passed, 2 failed");
});

it("never says 0 failed when a check failed or a runner crashed", () => {
  expect(
    lastLine([
      { name: "ESLint", ok: false, seconds: 1 },
      { name: "Vitest", ok: false, seconds: 1, counts: { passed: 3, failed: 0, skipped: 0 } },
    ]),
  ).toBe("3 passed, 2 failed");
});

it.each([
  ["Ran 65 tests in 2.1s\n\nOK\n", { passed: 65, failed: 0, skipped: 0 }],
  ["Ran 9 tests in 0.1s\n\nFAILED (failures=2, errors=1, skipped=1)\n", { passed: 5, failed: 3, skipped: 1 }],
  ["Ran 2 tests in 0.1s\n\nOK (expected failures=1)\n", { passed: 1, failed: 0, skipped: 1 }],
  ["Traceback (most recent call last):\n", undefined],
])("reads unittest's report %j", (report, counts) => {
  expect(countUnittest(report)).toEqual(counts);
});
