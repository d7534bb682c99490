import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { findPostgres, postgresAccount } from "../../cli/launcher/database/find-postgres.js";
import { progress, runQuietly } from "../build/run.js";

const isRoot = process.getuid?.() === 0;
// Root's home is closed to the account that runs PostgreSQL.
const condaPrefix = isRoot ? "/opt/countersign-test-tools" : join(homedir(), ".cache/countersign-test-tools");

/**
 * @param {string} program
 * @param {string[]} args
 */
export function works(program, ...args) {
  return spawnSync(program, args, { stdio: "ignore", timeout: 30_000 }).status === 0;
}

let aptUpdated = false;

/** @param {string} name */
async function installWithApt(name) {
  if (!works("apt-get", "--version") || !(isRoot || works("sudo", "-n", "true"))) return;
  const apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=120"];
  const [program = "", ...args] = isRoot ? apt : ["sudo", "-n", ...apt];
  progress(`Installing ${name} with apt…`);
  // One broken source fails the update, though the others may have the package.
  if (!aptUpdated) await runQuietly("apt-get update failed", program, [...args, "update"]).catch(() => {});
  aptUpdated = true;
  await runQuietly(`apt could not install ${name}`, program, [
    ...args,
    "install",
    "-y",
    "--no-install-recommends",
    ...name.split(" "),
  ]);
}

/** @param {string} name */
async function installWithConda(name) {
  if (!works("micromamba", "--version")) return;
  progress(`Installing ${name} from conda-forge into ${condaPrefix}…`);
  const verb = existsSync(join(condaPrefix, "conda-meta")) ? "install" : "create";
  const flags = ["-y", "-p", condaPrefix, "--override-channels", "-c", "conda-forge"];
  await runQuietly(`micromamba could not install ${name}`, "micromamba", [verb, ...flags, name]);
}

async function downloadChromium() {
  progress("Downloading Playwright's Chromium…");
  const playwright = "node_modules/@playwright/test/cli.js";
  await runQuietly("Playwright could not download Chromium", process.execPath, [
    playwright,
    "install",
    "--no-shell",
    "chromium",
  ]);
}

async function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
  const found = [
    process.env.CHROMIUM_PATH ?? "",
    ...names.flatMap((name) => folders.map((folder) => join(folder, name))),
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  ].find((path) => existsSync(path) && works(path, "--version"));
  if (found) return found;
  const downloaded = (await import("@playwright/test")).chromium.executablePath();
  return works(downloaded, "--version") ? downloaded : undefined;
}

/**
 * Tries each installer in turn until the tool is found.
 * @template Found
 * @param {string} need
 * @param {() => Found | undefined | Promise<Found | undefined>} find
 * @param {(() => Promise<void>)[]} installers
 * @returns {Promise<Found>}
 */
async function ensure(need, find, installers) {
  let found = await find();
  for (const install of installers) {
    if (found) break;
    await install().catch((error) => progress(error.message));
    found = await find();
  }
  if (found) return found;
  throw new Error(
    `The tests need ${need}, which could not be installed here. Install it and run npm test again.`,
  );
}

/**
 * Finds or installs PostgreSQL and Python, and puts them on PATH.
 * @returns {Promise<void>}
 */
export async function ensurePostgresAndPython() {
  process.env.PATH = [join(condaPrefix, "bin"), process.env.PATH].join(delimiter);
  await ensure("PostgreSQL 14 or later", () => findPostgres({ account: postgresAccount() }), [
    () => installWithApt("postgresql"),
    () => installWithConda("postgresql"),
  ]);
  const isRecent = "import sys; sys.exit(sys.version_info < (3, 11))";
  await ensure("Python 3.11 or later, as python3", () => works("python3", "-c", isRecent) || undefined, [
    () => installWithApt("python3"),
    () => installWithConda("python"),
  ]);
}

/**
 * Finds or installs a browser, and names it in the environment. The packages must be installed first.
 * @returns {Promise<void>}
 */
export async function ensureChromium() {
  process.env.CHROMIUM_PATH = await ensure("Chromium (on PATH, or named by CHROMIUM_PATH)", findChromium, [
    () => installWithApt("chromium"),
    downloadChromium,
  ]);
  // The whole browser draws a window for each test, which costs seconds. Debian also has a build that does not.
  if (process.env.CHROMIUM_PATH === "/usr/bin/chromium") {
    const shell = "/usr/bin/chromium-headless-shell";
    if (!existsSync(shell))
      await installWithApt("chromium-headless-shell").catch((error) => progress(error.message));
    if (works(shell, "--version")) process.env.CHROMIUM_SHELL_PATH ??= shell;
  }
}
