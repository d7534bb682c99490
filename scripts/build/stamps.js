import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./run.js";

const NOT_BUILT_FROM = /^(\.|generated$)|\.test\.[jt]sx?$/;
const stamps = join(root, "dist/stamps");

/**
 * @param {string} path
 * @returns {string[]}
 */
function describeFiles(path) {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  if (!stats) return [];
  if (!stats.isDirectory()) return [`${path} ${stats.size} ${stats.mtimeMs}`];
  return readdirSync(join(root, path))
    .filter((name) => !NOT_BUILT_FROM.test(name))
    .flatMap((name) => describeFiles(`${path}/${name}`));
}

/**
 * Changes when a file under these paths does. It reads no content, as every command in a checkout pays for it.
 * @param {string[]} paths
 * @returns {string}
 */
export function fingerprint(paths) {
  return createHash("sha256").update(paths.flatMap(describeFiles).join("\n")).digest("hex");
}

/**
 * @param {string} part
 * @returns {string | undefined} The fingerprint of what the part was last built from.
 */
export function readStamp(part) {
  const file = join(stamps, part);
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}

/**
 * @param {string} part
 * @param {string | undefined} stamp
 */
export function writeStamp(part, stamp) {
  mkdirSync(stamps, { recursive: true });
  if (stamp === undefined) rmSync(join(stamps, part), { force: true });
  else writeFileSync(join(stamps, part), stamp);
}
