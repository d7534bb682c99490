import { defineConfig } from "@playwright/test";
import { SHORT_LIVED_FLAGS } from "./test/node-flags.js";

process.env.TEST_NODE_FLAGS = SHORT_LIVED_FLAGS.join(" ");

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./test/postgres-setup.ts",
  forbidOnly: true,
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 15_000 },
  use: {
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    // `npm test` finds or installs a browser. Without these settings, Playwright looks for its own.
    launchOptions: {
      executablePath: process.env.CHROMIUM_SHELL_PATH || process.env.CHROMIUM_PATH || undefined,
    },
  },
});
