// Test files share a worker and its modules. This takes back what one of them changed, after its own hooks have run.
import { afterAll, beforeEach, vi } from "vitest";
import { useOwnCompanionFolder } from "./companion-folder";
import { forgetSingletons } from "./singletons.js";

const environment = { ...process.env };

// For what a file sets up before its tests.
const leave = useOwnCompanionFolder();
beforeEach(({ onTestFinished }) => onTestFinished(useOwnCompanionFolder()));

afterAll(async () => {
  await leave();
  vi.useRealTimers();
  vi.unstubAllEnvs();
  for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
  Object.assign(process.env, environment);
  process.exitCode = undefined;
  forgetSingletons();
});
