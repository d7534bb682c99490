import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { ROOMY_HEAP, SHORT_LIVED_FLAGS } from "./test/node-flags.js";

const root = import.meta.dirname;
const CORE = ["lib/core/**/*.test.ts", "components/**/*.test.ts"];
const FILES = ["lib/host/**/*.test.ts", "cli/offline/*.test.ts"];
const ALL = ["app", "cli", "components", "lib", "prisma", "scripts", "test"]
  .flatMap((top) => readdirSync(join(root, top), { recursive: true }).map((name) => `${top}/${name}`))
  .filter((path) => path.endsWith(".test.ts"));
/** A module can be replaced only before it is loaded, so each of these gets a new process. */
const MOCKED = ALL.filter((path) => readFileSync(join(root, path), "utf8").includes("vi.mock("));

const WITH_DATABASE = { globalSetup: "test/postgres-setup.ts", testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  resolve: { alias: { "@": root } },
  test: {
    // On two cores the default is one, though most of these tests are waiting for another process.
    maxWorkers: 2,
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
