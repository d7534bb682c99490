#!/usr/bin/env node
// Keep to syntax that old versions of Node can parse, so that they get as far as the version check.
import { existsSync } from "fs";
import { createRequire } from "module";
import { fileURLToPath } from "url";

async function main() {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    throw new Error(`Countersign needs Node.js 20.19 or later, and this is ${process.versions.node}.`);
  }
  // A hook runs before every tool call, so it has a small bundle of its own and waits for no build.
  const hook = new URL("../dist/hook.cjs", import.meta.url);
  const wantsHelp = process.argv.includes("--help") || process.argv.includes("-h");
  if (process.argv[2] === "hook" && !wantsHelp && existsSync(hook)) {
    createRequire(hook)(fileURLToPath(hook));
    return;
  }
  // A checkout builds itself; an installed package has no build scripts and comes with dist.
  if (existsSync(new URL("../scripts/build/parts.js", import.meta.url))) {
    const { build } = await import("../scripts/build/parts.js");
    await build(["cli"]);
  }
  await import(new URL("../dist/cli/main.js", import.meta.url).href);
}

main().catch((error) => {
  console.error(error.message);
  process.exit(2);
});
