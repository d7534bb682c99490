// node scripts/build.js [--if-stale] [prisma] [cli] [web]: builds the named parts, or all of them.
import { PART_NAMES, build } from "./build/parts.js";
import { runScript } from "./build/run.js";

await runScript(async () => {
  const names = process.argv.slice(2).filter((word) => word !== "--if-stale");
  const unknown = names.find((name) => !PART_NAMES.some((part) => part === name));
  if (unknown) throw new Error(`There is no part named ${unknown}. Choose from ${PART_NAMES.join(", ")}.`);
  const parts = PART_NAMES.filter((part) => names.length === 0 || names.includes(part));
  await build(parts, { force: !process.argv.includes("--if-stale") });
});
