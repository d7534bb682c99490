import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { progress, root, runQuietly } from "./run.js";

/**
 * Copies what links point to, because `npm pack` drops the links that Turbopack makes.
 * Leaves out .env files, which Next copies in and which must not be published.
 * @param {string} from
 * @param {string} to
 */
function copyTree(from, to) {
  if (!existsSync(from)) return;
  if (!statSync(from).isDirectory()) return copyFileSync(from, to);
  mkdirSync(to, { recursive: true });
  for (const name of readdirSync(from)) {
    if (!/^\.env($|\.)/.test(name)) copyTree(join(from, name), join(to, name));
  }
}

/** @returns {Promise<void>} */
export async function buildWeb() {
  progress("Building the console, which takes about a minute…");
  await runQuietly(
    "Could not build the console",
    process.execPath,
    ["node_modules/next/dist/bin/next", "build"],
    {
      NEXT_TELEMETRY_DISABLED: "1",
      NODE_ENV: "production",
      NO_COLOR: "1",
      FORCE_COLOR: undefined,
      DATABASE_URL: undefined,
    },
  );

  const web = join(root, "dist/web");
  const staged = `${web}.new`;
  rmSync(staged, { recursive: true, force: true });
  copyTree(join(root, ".next/standalone"), staged);
  copyTree(join(root, ".next/static"), join(staged, ".next/static"));
  copyTree(join(root, "public"), join(staged, "public"));
  rmSync(web, { recursive: true, force: true });
  renameSync(staged, web);
}
