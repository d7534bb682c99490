import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { type CliOptions, spawnCli } from "./cli";
import { type TestConsoleOptions, startConsole } from "./console";

/** An empty 0700 folder that lasts for the current test. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "countersign-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A console that lasts for the current test. */
export async function startForTest(options?: TestConsoleOptions) {
  const running = await startConsole(options);
  onTestFinished(async () => void (await running.stop()));
  return running;
}

/** Checks that `start` refuses with one line and exit 2, and returns the line. */
export async function refusalOfStart(args: string[], env?: CliOptions["env"]): Promise<string> {
  const { child, printed, ended } = spawnCli(["start", "--port", "0", ...args], { env });
  child.stdout.once("data", () => child.kill());
  expect({ code: await ended, ...printed }).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(/^.+\n$/),
  });
  return printed.stderr;
}
