/** @typedef {{ passed: number, failed: number, skipped: number }} Counts */
/** @typedef {{ name: string, ok: boolean, seconds: number, counts?: Counts }} Result */

/**
 * @param {string} report Vitest's JSON report.
 * @returns {Counts}
 */
export function countVitest(report) {
  const { numPassedTests: passed, numFailedTests: failed, numTotalTests } = JSON.parse(report);
  return { passed, failed, skipped: numTotalTests - passed - failed };
}

/**
 * A test that passed only when retried counts as failed.
 * @param {string} report Playwright's JSON report.
 * @returns {Counts}
 */
export function countPlaywright(report) {
  const { expected, unexpected, flaky, skipped } = JSON.parse(report).stats;
  return { passed: expected, failed: unexpected + flaky, skipped };
}

/**
 * @param {string} report What Python's unittest wrote to stderr.
 * @returns {Counts | undefined} Undefined if it did not get to its end.
 */
export function countUnittest(report) {
  const runs = [...report.matchAll(/^Ran (\d+) tests? in .*\n\n(.*)/gm)];
  if (runs.length === 0) return undefined;
  const total = runs.reduce((sum, [, ran]) => sum + Number(ran), 0);
  /** @param {string} kind */
  const count = (kind) =>
    runs.reduce(
      (sum, [, , outcome = ""]) =>
        sum + Number(new RegExp(`(?:\\(|, )${kind}=(\\d+)`).exec(outcome)?.[1] ?? 0),
      0,
    );
  const failed = count("failures") + count("errors") + count("unexpected successes");
  const skipped = count("skipped") + count("expected failures");
  // One test can fail once for each of its subtests.
  return { passed: Math.max(0, total - failed - skipped), failed, skipped };
}

/** @param {Counts} counts */
function describe({ passed, failed, skipped }) {
  return `passed ${passed}, failed ${failed}, skipped ${skipped}`;
}

/**
 * Only tests count as passed. A step that failed with no failed test, such as a lint or a crash, counts as one failure.
 * @param {Result[]} results
 * @returns {{ text: string, failed: number }}
 */
export function summarise(results) {
  let passed = 0;
  let failed = 0;
  const rows = results.map(({ name, ok, seconds, counts }) => {
    const failures = Math.max(counts?.failed ?? 0, ok ? 0 : 1);
    passed += counts?.passed ?? 0;
    failed += failures;
    const time = `${Math.round(seconds)} s`.padStart(6);
    return `${failures === 0 ? "ok  " : "FAIL"}  ${name.padEnd(20)}${time}  ${counts ? describe(counts) : ""}`.trimEnd();
  });
  return { text: [...rows, "", `${passed} passed, ${failed} failed`].join("\n"), failed };
}
