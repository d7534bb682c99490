// npm test: installs and builds what the tests need, then runs every check, even after one has failed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOMY_HEAP } from "../test/node-flags.js";
import { PART_NAMES, build } from "./build/parts.js";
import { progress, root, runScript } from "./build/run.js";
import { DART_SKIPPED, provideDart } from "./test/dart.js";
import { countPlaywright, countUnittest, countVitest, summarise } from "./test/summary.js";
import { ensureTools } from "./test/tools.js";

const DEVELOPERS_OWN = /^(DATABASE_URL$|NODE_ENV$|COUNTERSIGN_|NEXTAUTH_|OTEL_|HERMES_HOME$|PG[A-Z])/;
const SOURCE_FOLDERS = ["app", "bench", "bin", "cli", "components", "examples", "lib", "scripts"];

/** @typedef {import("./test/summary.js").Result} Result */
/** @typedef {{ name: string, args: string[], count?: typeof countUnittest, reportsInOutput?: boolean }} Step */

/** @param {string} name */
const bin = (name) => join("node_modules/.bin", name);

/**
 * The longest come first, so that the short ones fill the end.
 * @param {string} vitestReport
 * @returns {Step[]}
 */
function allSteps(vitestReport) {
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${vitestReport}`];
  return [
    { name: "Vitest", args: [bin("vitest"), "run", ...reporters], count: countVitest },
    { name: "Playwright", args: [bin("playwright"), "test", "--reporter=list,json"], count: countPlaywright },
    { name: "ESLint", args: [bin("eslint"), ".", "--max-warnings", "0"] },
    { name: "TypeScript", args: [bin("tsc"), "--noEmit"] },
    { name: "Python", args: ["scripts/check-python.js"], count: countUnittest, reportsInOutput: true },
    { name: "Prettier", args: [bin("prettier"), "--check", "."] },
    { name: "dependency-cruiser", args: [bin("depcruise"), ...SOURCE_FOLDERS] },
  ];
}

/**
 * Prints a step's output in one piece when it ends, since two run at once.
 * @param {Step} step
 * @param {string} report Where a test runner writes its report.
 * @returns {Promise<Result>}
 */
async function runStep({ name, args, count, reportsInOutput }, report) {
  progress(`Running ${name}…`);
  const started = performance.now();
  const env = { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: report };
  const log = openSync(`${report}.log`, "w");
  const [status] = await once(
    spawn(process.execPath, [ROOMY_HEAP, ...args], { cwd: root, env, stdio: ["ignore", log, log] }),
    "exit",
  );
  closeSync(log);
  const output = readFileSync(`${report}.log`, "utf8");
  console.log(`\n== ${name}\n${output}`);
  if (reportsInOutput) writeFileSync(report, output);
  const counts = count && existsSync(report) ? count(readFileSync(report, "utf8")) : undefined;
  const ok = status === 0 && (count === undefined || counts !== undefined);
  return { name, ok, seconds: (performance.now() - started) / 1000, counts };
}

await runScript(async () => {
  for (const name of Object.keys(process.env)) if (DEVELOPERS_OWN.test(name)) delete process.env[name];
  const dart = provideDart();
  await build(["cli"]);
  await Promise.all([build(PART_NAMES), ensureTools(), dart]);

  const scratch = mkdtempSync(join(tmpdir(), "countersign-reports-"));
  const waiting = allSteps(join(scratch, "Vitest")).values();
  /** @type {Result[]} */
  const results = [];
  const takeSteps = async () => {
    for (const step of waiting) results.push(await runStep(step, join(scratch, step.name)));
  };
  await Promise.all([takeSteps(), takeSteps()]);
  const { text, failed } = summarise(results);
  rmSync(scratch, { recursive: true });
  if (!(await dart)) console.log(`\n${DART_SKIPPED}`);
  console.log(`\n== Summary\n${text}`);
  process.exitCode = failed === 0 ? 0 : 1;
});
