import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { ROOMY_HEAP, SHORT_LIVED_FLAGS } from "./test/node-flags.js";

const root = import.meta.dirname;
const CORE = ["lib/core/**/*.test.ts", "components/**/*.test.ts"];
const FILES = ["lib/host/**/*.test.ts", "cli/offline/*.test.ts"];
const ALL = ["app", "cli", "components", "lib", "prisma", "scripts", "test"]
  .flatMap((top) => readdirSync(join(root, top), { recursive: true }).map((name) => `${top}/${name}`))
  .filter((path) => path.endsWith(".test.ts"));
const filesWith = (text: RegExp) => ALL.filter((path) => text.test(readFileSync(join(root, path), "utf8")));
/** A module can be replaced only before it is loaded, so each of these gets a new process. */
const MOCKED = filesWith(/vi\.mock\(/);
const START_PROCESSES = new Set(
  filesWith(/\/(cli|companion|console|launcher)";/).map((path) => join(root, path)),
);

const WITH_DATABASE = { globalSetup: "test/postgres-setup.ts", testTimeout: 120_000, hookTimeout: 120_000 };

/** A fresh clone has no timings to go by. The files that start processes take longest, so none of them may come last. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlow = ({ moduleId }: TestSpecification) => Number(START_PROCESSES.has(moduleId));
    // A worker lasts only while its project does.
    return (await super.sort(files)).sort(
      (a, b) => a.project.name.localeCompare(b.project.name) || isSlow(b) - isSlow(a),
    );
  }
}

export default defineConfig({
  resolve: { alias: { "@": root } },
  test: {
    // On two cores the default is one, though many of these tests are waiting for a timer or another process.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
    // Loading the app takes longer than most files' tests, so a worker loads it once.
    isolate: false,
    execArgv: [ROOMY_HEAP],
    setupFiles: "test/between-files.ts",
    env: { TEST_NODE_FLAGS: SHORT_LIVED_FLAGS.join(" ") },
    testTimeout: 60_000,
    projects: [
      { name: "core", include: CORE, exclude: MOCKED },
      { name: "files", include: FILES, exclude: MOCKED },
      { name: "database", include: ALL, exclude: [...CORE, ...FILES, ...MOCKED], ...WITH_DATABASE },
      { name: "mocked", include: MOCKED, isolate: true, execArgv: SHORT_LIVED_FLAGS, ...WITH_DATABASE },
    ].map((test) => ({ extends: true, test })),
  },
});
