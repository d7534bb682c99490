import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build, transform } from "esbuild";
import { root } from "./run.js";

const outdir = join(root, "dist/cli");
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

/** A process keeps its source in memory. Names stay, for stack traces. */
const COMPACT = { minifyWhitespace: true };

/**
 * One other character makes V8 hold a whole file at two bytes for each. esbuild leaves those in regular expressions.
 * @param {{ path: string, text: string }} file
 */
function asAscii({ path, text }) {
  const escaped = text.replace(/\\[ -~]|\\?([\u0080-\uffff])/g, (whole, other) =>
    other ? `\\u${other.charCodeAt(0).toString(16).padStart(4, "0")}` : whole,
  );
  return { path, text: escaped };
}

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

/** These load files that lie beside them. The rest is bundled, since fewer files start faster. */
const EXTERNAL = ["@electric-sql/*", "@prisma/*", "next", "node-sqlite3-wasm", "pg"];

/** ES modules, since they await at their top level. */
function bundleThreads() {
  return build({
    ...COMMON,
    entryPoints: {
      "pglite-thread": "cli/launcher/database/pglite-thread.js",
      "evidence-thread": "cli/companion/evidence/thread.ts",
    },
    outdir,
    format: "esm",
    splitting: true,
    ...COMPACT,
    external: EXTERNAL,
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  });
}

/**
 * Node loads the same chunks a fifth sooner as CommonJS, but esbuild splits only ES modules.
 * @param {import("esbuild").OutputFile} chunk
 */
async function toCommonJs({ path, text }) {
  const source = text.replace(
    /\bimport\(("\.\/[\w-]+\.cjs")\)/g,
    "Promise.resolve().then(() => require($1))",
  );
  const { code } = await transform(source, {
    // Default imports then mean what they do in Node.
    sourcefile: "chunk.mjs",
    format: "cjs",
    ...COMPACT,
    define: { "import.meta.url": "importMetaUrl" },
    banner: '"use strict"; const importMetaUrl = require("node:url").pathToFileURL(__filename).href;',
  });
  return { path, text: code };
}

/** A chunk for each command and for what commands share, and last the entry, which names the first by its hash. */
async function bundleCommands() {
  const { outputFiles } = await build({
    ...COMMON,
    entryPoints: ["cli/main.ts"],
    entryNames: "[name]-[hash]",
    outExtension: { ".js": ".cjs" },
    outdir,
    splitting: true,
    format: "esm",
    external: EXTERNAL,
  });
  const first = outputFiles.map(({ path }) => basename(path)).find((name) => name.startsWith("main-"));
  const text = `import { createRequire } from "node:module";
await createRequire(import.meta.url)("./${first}").main();
`;
  return [...(await Promise.all(outputFiles.map(toCommonJs))), { path: join(outdir, "main.js"), text }];
}

/** @returns {Promise<void>} */
export async function bundleCli() {
  const [hook, threads, commands] = await Promise.all([bundleHook(), bundleThreads(), bundleCommands()]);

  // Other commands may be running from this folder: each file appears whole, the entry last,
  // and the chunks of the build before stay for a while.
  mkdirSync(outdir, { recursive: true });
  for (const { path, text } of [...hook.outputFiles, ...[...threads.outputFiles, ...commands].map(asAscii)]) {
    writeFileSync(`${path}.new`, text);
    renameSync(`${path}.new`, path);
  }
  for (const name of readdirSync(outdir)) {
    if (statSync(join(outdir, name)).mtimeMs < Date.now() - OLD_CHUNK_MS) rmSync(join(outdir, name));
  }
}
