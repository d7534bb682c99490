import { defineConfig } from "vitest/config";
import { SHORT_LIVED_FLAGS } from "./test/node-flags.js";

const CORE = ["lib/core/**/*.test.ts", "components/**/*.test.ts"];
const FILES = ["lib/host/**/*.test.ts", "cli/offline/*.test.ts"];

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    // On two cores the default is one, though most of these tests are waiting for another process.
    maxWorkers: 2,
    env: { TEST_NODE_FLAGS: SHORT_LIVED_FLAGS.join(" ") },
    testTimeout: 60_000,
    projects: [
      // Pure code keeps no state between tests, so its modules are loaded once.
      { extends: true, test: { name: "core", include: CORE, isolate: false } },
      { extends: true, test: { name: "files", include: FILES } },
      {
        extends: true,
        test: {
          name: "database",
          include: ["{app,cli,lib,prisma,scripts,test}/**/*.test.ts"],
          exclude: [...CORE, ...FILES],
          execArgv: SHORT_LIVED_FLAGS,
          globalSetup: "test/postgres-setup.ts",
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
    ],
  },
});
