import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { progress, root, runQuietly } from "./run.js";
import { fingerprint, readStamp, writeStamp } from "./stamps.js";

const PACKAGES = ["package.json", "package-lock.json", "node_modules/.package-lock.json"];
const COMMON = [...PACKAGES, "prisma/schema", "scripts/build", "tsconfig.json", "lib"];

const PARTS = {
  prisma: {
    inputs: [...PACKAGES, "prisma/schema"],
    output: "lib/services/db/generated",
    build: () =>
      runQuietly(
        "Could not generate the database client",
        process.execPath,
        ["node_modules/prisma/build/index.js", "generate", "--schema", "prisma/schema"],
        // Generating needs no native engine, but Prisma downloads one unless it is given some file.
        { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" },
      ),
  },
  cli: {
    inputs: [...COMMON, "cli"],
    output: "dist/cli/main.js",
    build: async () => (await import("./bundle-cli.js")).bundleCli(),
  },
  web: {
    inputs: [
      ...COMMON,
      "app",
      "components",
      "public",
      "instrumentation.ts",
      "instrumentation-client.ts",
      "next.config.js",
      "postcss.config.js",
      "postcss.config.mjs",
    ],
    output: "dist/web/server.js",
    build: async () => (await import("./build-web.js")).buildWeb(),
  },
};

/** @typedef {keyof typeof PARTS} Part */

export const PART_NAMES = /** @type {Part[]} */ (Object.keys(PARTS));

/** @param {Part} part */
function isFresh(part) {
  const { inputs, output } = PARTS[part];
  return existsSync(join(root, output)) && readStamp(part) === fingerprint(inputs);
}

/** @param {Part} part */
async function buildPart(part) {
  const { inputs, build } = PARTS[part];
  // Taken first, so that a file edited during the build makes the result stale.
  const stamp = fingerprint(inputs);
  writeStamp(part, undefined);
  await build();
  writeStamp(part, stamp);
}

async function waitForOtherBuilds() {
  const { tryLock } = await import("../../cli/launcher/folder-lock.js");
  const { setTimeout: sleep } = await import("node:timers/promises");
  // Outside the checkout, whose file system or long path may not allow the lock's socket.
  const id = createHash("sha256").update(`${process.getuid?.()} ${root}`).digest("hex").slice(0, 16);
  for (let tries = 0; ; tries++) {
    const release = await tryLock(`/tmp/countersign-build-${id}`);
    if (release) return release;
    if (tries === 10) progress("Waiting for another build of this checkout…");
    await sleep(200);
  }
}

/**
 * Builds the parts that are missing or stale, and whatever they need. Safe to run in several processes at once.
 * @param {Part[]} parts
 * @param {{ force?: boolean }} [options] With `force`, builds the named parts even when they are fresh.
 * @returns {Promise<void>}
 */
export async function build(parts, { force = false } = {}) {
  const needed = PART_NAMES.filter((part) => part === "prisma" || parts.includes(part));
  if (!force && needed.every(isFresh)) return;
  const release = await waitForOtherBuilds();
  try {
    await (await import("./dependencies.js")).installDependencies();
    for (const part of needed) {
      if ((force && parts.includes(part)) || !isFresh(part)) await buildPart(part);
    }
  } finally {
    release();
  }
}
