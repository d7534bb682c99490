import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { progress, root, runQuietly } from "./run.js";

/**
 * @param {string} file
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(file) {
  return JSON.parse(readFileSync(join(root, file), "utf8")).packages;
}

/** npm writes its record of what it installed last, so an interrupted install has none. */
function installedAsLocked() {
  if (!existsSync(join(root, "node_modules/.package-lock.json"))) return false;
  const installed = packagesIn("node_modules/.package-lock.json");
  return Object.entries(packagesIn("package-lock.json")).every(
    ([path, { version, optional }]) =>
      path === "" || (path in installed ? installed[path]?.version === version : optional),
  );
}

/** @returns {Promise<void>} */
export async function installDependencies() {
  if (installedAsLocked()) return;
  // npm passes -g on to the install that prepares a git URL, which then links a folder that it goes on to delete.
  if (process.env.npm_config_global === "true")
    throw new Error("npm cannot build this with -g. Run `npm pack` on it, and install that tarball.");
  progress("Installing dependencies…");
  // The build needs the development packages whatever NODE_ENV says, and no package's install script.
  const flags = ["--include=dev", "--include=optional", "--ignore-scripts", "--no-audit", "--prefer-offline"];
  await runQuietly("Could not install the dependencies", "npm", ["ci", ...flags]);
}
