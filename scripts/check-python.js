// Checks the Hermes plugin: ruff's rules and format, pyright, then its tests on an older and a newer Hermes.
// `--write` formats it first.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import ruff from "@astral-sh/ruff-wasm-nodejs";

const folder = fileURLToPath(new URL("../integrations/hermes", import.meta.url));

/** @returns {boolean} */
function lint() {
  const settings = JSON.parse(readFileSync(path.join(folder, "ruff.json"), "utf8"));
  const workspace = new ruff.Workspace(settings, ruff.PositionEncoding.Utf16);
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".py"),
  );
  const problems = names.flatMap((name) => {
    const file = path.join(folder, name);
    if (process.argv.includes("--write")) writeFileSync(file, workspace.format(readFileSync(file, "utf8")));
    const source = readFileSync(file, "utf8");
    /** @type {import("@astral-sh/ruff-wasm-nodejs").Diagnostic[]} */
    const diagnostics = workspace.check(source);
    const found = diagnostics.map(
      (each) => `${file}:${each.start_location.row}: ${each.code} ${each.message}`,
    );
    if (found.length > 0 || workspace.format(source) === source) return found;
    return [`${file}: not formatted; run node scripts/check-python.js --write`];
  });
  console.log([...problems, `ruff: ${names.length} files, ${problems.length} problems`].join("\n"));
  return problems.length === 0;
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {Record<string, string>} variables
 * @returns {boolean}
 */
function run(program, args, variables = {}) {
  const env = { ...process.env, ...variables };
  const { status, error } = spawnSync(program, args, { cwd: folder, env, stdio: "inherit" });
  if (error) console.error(`Could not run ${program}: ${error.message}.`);
  return status === 0;
}

/** @returns {boolean} */
function hasPython() {
  const { status } = spawnSync("python3", ["-c", "import sys; sys.exit(sys.version_info < (3, 11))"]);
  if (status !== 0) console.error("The plugin's tests need Python 3.11 or later, as python3 on PATH.");
  return status === 0;
}

const pyright = createRequire(import.meta.url).resolve("pyright/index.js");
const tests = ["-B", "-m", "unittest", "discover", "--start-directory", "tests"];
const passed = [
  lint(),
  run(process.execPath, [pyright, "--warnings"]),
  hasPython() && ["older", "newer"].every((STAND_IN_HERMES) => run("python3", tests, { STAND_IN_HERMES })),
];
process.exitCode = passed.every(Boolean) ? 0 : 1;
