import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join } from "node:path";
import { expect, it } from "vitest";
import { packageRoot } from "@/cli/package-root";
import { runCli } from "@/test/cli";
import { scratchFolder } from "@/test/launcher";

const SOURCE = [
  "bin",
  "cli",
  "lib",
  "prisma",
  "scripts",
  "package.json",
  "package-lock.json",
  "tsconfig.json",
];

function unbuiltCheckout() {
  const root = scratchFolder();
  for (const name of SOURCE) cpSync(join(packageRoot, name), join(root, name), { recursive: true });
  return { root, bin: join(root, "bin/countersign.js") };
}

it("builds once for commands that race, and again only after an edit", async () => {
  const { root, bin } = unbuiltCheckout();
  symlinkSync(join(packageRoot, "node_modules"), join(root, "node_modules"));
  const version = () => runCli(["--version"], { bin });
  for (const result of await Promise.all([version(), version(), version()])) {
    expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(/^[\d.]+\n$/) });
  }
  expect(existsSync(join(root, "dist/web"))).toBe(false);

  const builtAt = () => statSync(join(root, "dist/cli/main.js")).mtimeMs;
  const first = builtAt();
  await version();
  expect(builtAt()).toBe(first);

  appendFileSync(join(root, "cli/main.ts"), 'console.log("edited");\n');
  expect((await version()).stdout).toContain("edited");
  appendFileSync(join(root, "cli/main.ts"), "const = ;\n");
  expect(await version()).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("cli/main.ts"),
  });
});

it("asks npm for the build tools even in production, and shows why that failed", async () => {
  const { root, bin } = unbuiltCheckout();
  const tools = join(root, "tools");
  mkdirSync(tools);
  writeFileSync(join(tools, "npm"), '#!/bin/sh\necho "$@" > npm-args\necho "no network"\nexit 1\n', {
    mode: 0o755,
  });
  const env = { NODE_ENV: "production", PATH: [tools, process.env.PATH].join(delimiter) };
  expect(await runCli(["--version"], { bin, env })).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("no network\nCould not install the dependencies"),
  });
  expect(readFileSync(join(root, "npm-args"), "utf8")).toMatch(/^ci .*--include=dev/);
});
