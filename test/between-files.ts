// Test files share a worker and its modules. This takes back what one of them changed, after its own hooks have run.
import { afterAll, vi } from "vitest";
import { forgetSingletons } from "./singletons.js";

const environment = { ...process.env };

afterAll(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
  Object.assign(process.env, environment);
  process.exitCode = undefined;
  forgetSingletons();
});
