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
import { ensureChromium, ensurePostgresAndPython } from "./test/tools.js";

const DEVELOPERS_OWN = /^(DATABASE_URL$|NODE_ENV$|COUNTERSIGN_|NEXTAUTH_|OTEL_|HERMES_HOME$|PG[A-Z])/;
const SOURCE_FOLDERS = ["app", "bench", "bin", "cli", "components", "examples", "lib", "scripts"];

/** @typedef {import("./test/summary.js").Result} Result */
/** @typedef {{ name: string, needs: Promise<unknown>[], args: string[], count?: typeof countUnittest, reportsInOutput?: boolean }} Step */

/** @param {string} name */
const bin = (name) => join("node_modules/.bin", name);

/**
 * The lanes run side by side, and each step starts as soon as what it needs is there.
 * @param {string} vitestReport
 * @param {Promise<unknown>} dart
 * @returns {Step[][]}
 */
function planLanes(vitestReport, dart) {
  const packages = build(["cli"]);
  const web = packages.then(() => build(PART_NAMES));
  const servers = ensurePostgresAndPython();
  const browser = Promise.all([packages, servers]).then(ensureChromium);
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${vitestReport}`];
  return [
    [
      {
        name: "Vitest",
        needs: [web, servers, dart],
        args: [bin("vitest"), "run", ...reporters],
        count: countVitest,
      },
    ],
    [
      {
        name: "Playwright",
        needs: [web, browser],
        args: [bin("playwright"), "test", "--reporter=list,json"],
        count: countPlaywright,
      },
    ],
    [
      { name: "Format", needs: [packages], args: [bin("oxfmt"), "--check"] },
      { name: "dependency-cruiser", needs: [packages], args: [bin("depcruise"), ...SOURCE_FOLDERS] },
      // The build of the web app writes some of the types.
      { name: "TypeScript", needs: [web], args: [bin("tsgo"), "--noEmit"] },
      { name: "ESLint", needs: [web], args: [bin("eslint"), ".", "--max-warnings", "0"] },
      {
        name: "Python",
        needs: [servers],
        args: ["scripts/check-python.js"],
        count: countUnittest,
        reportsInOutput: true,
      },
    ],
  ];
}

/**
 * Prints a step's output in one piece when it ends, since several run at once.
 * @param {Step} step
 * @param {string} report Where a test runner writes its report.
 * @returns {Promise<Result>}
 */
async function runStep({ name, needs, args, count, reportsInOutput }, report) {
  await Promise.all(needs);
  progress(`Running ${name}…`);
  const started = performance.now();
  const env = { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: report };
  const log = openSync(`${report}.log`, "w");
  const child = spawn(process.execPath, [ROOMY_HEAP, ...args], {
    cwd: root,
    env,
    stdio: ["ignore", log, log],
  });
  // Another lane may find that a tool cannot be installed, which ends the run.
  process.once("exit", () => child.kill("SIGINT"));
  const [status] = await once(child, "exit");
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
  rmSync(join(root, ".cache/compiled"), { recursive: true, force: true });

  const scratch = mkdtempSync(join(tmpdir(), "countersign-reports-"));
  /** @type {Result[]} */
  const results = [];
  await Promise.all(
    planLanes(join(scratch, "Vitest"), dart).map(async (lane) => {
      for (const step of lane) results.push(await runStep(step, join(scratch, step.name)));
    }),
  );
  const { text, failed } = summarise(results);
  rmSync(scratch, { recursive: true });
  if (!(await dart)) console.log(`\n${DART_SKIPPED}`);
  console.log(`\n== Summary\n${text}`);
  process.exitCode = failed === 0 ? 0 : 1;
});
