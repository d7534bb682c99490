import { defineConfig } from "@playwright/test";
import { SHORT_LIVED_FLAGS } from "./test/node-flags.js";

process.env.TEST_NODE_FLAGS = SHORT_LIVED_FLAGS.join(" ");

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./e2e/support/global-setup.ts",
  forbidOnly: true,
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 15_000 },
  use: {
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    // `npm test` finds or installs a browser. Without the setting, Playwright looks for its own.
    launchOptions: { executablePath: process.env.CHROMIUM_PATH || undefined },
  },
});
