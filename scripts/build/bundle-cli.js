import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./run.js";

const outdir = join(root, "dist/cli");
const entry = join(outdir, "main.js");
const OLD_CHUNK_MS = 10 * 60 * 1000;

/** @type {import("esbuild").BuildOptions & { write: false }} */
const COMMON = {
  absWorkingDir: root,
  write: false,
  bundle: true,
  platform: "node",
  target: "node20",
  logLevel: "silent",
};

/** One file that `connect` copies. CommonJS, since Node starts that sooner. */
function bundleHook() {
  return build({
    ...COMMON,
    entryPoints: ["cli/hooks/main.ts"],
    outfile: join(root, "dist/hook.cjs"),
    format: "cjs",
    supported: { "dynamic-import": false },
  });
}

/** @returns {Promise<void>} */
export async function bundleCli() {
  const hook = await bundleHook();
  const { outputFiles } = await build({
    ...COMMON,
    entryPoints: {
      main: "cli/main.ts",
      "pglite-thread": "cli/launcher/database/pglite-thread.js",
      "evidence-thread": "cli/companion/evidence/thread.ts",
    },
    outdir,
    splitting: true,
    format: "esm",
    // These load files that lie beside them. The rest is bundled, since fewer files start faster.
    external: ["@electric-sql/*", "@prisma/*", "next", "node-sqlite3-wasm", "pg"],
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  });

  // Other commands may be running from this folder: each file appears whole, the entry last,
  // and the chunks of the build before stay for a while.
  mkdirSync(outdir, { recursive: true });
  for (const { path, contents } of [...hook.outputFiles, ...outputFiles].toSorted(
    (a, b) => Number(a.path === entry) - Number(b.path === entry),
  )) {
    writeFileSync(`${path}.new`, contents);
    renameSync(`${path}.new`, path);
  }
  for (const name of readdirSync(outdir)) {
    if (statSync(join(outdir, name)).mtimeMs < Date.now() - OLD_CHUNK_MS) rmSync(join(outdir, name));
  }
}
