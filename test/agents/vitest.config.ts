import { join } from "node:path";
import { defineConfig } from "vitest/config";

const root = join(import.meta.dirname, "../..");

export default defineConfig({
  resolve: { alias: { "@": root } },
  test: {
    root,
    include: ["test/agents/*.check.ts"],
    testTimeout: 600_000,
    hookTimeout: 600_000,
    reporters: "verbose",
  },
});
