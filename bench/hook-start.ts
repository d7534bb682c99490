import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "@/cli/package-root";
import { startConsole } from "@/test/console";
import { connectForBench } from "./connected";
import { type Benchmark, median, milliseconds, printTable } from "./measure";

const ROUNDS = 31;

/** A command hook is a process for each call, so this times whole processes, with the console's answer. */
export const hookStart: Benchmark = {
  name: "hook-start",
  async run() {
    const site = await startConsole();
    const home = mkdtempSync(join(tmpdir(), "countersign-bench-"));
    const folder = join(home, "agent");
    const disconnect = await connectForBench(site, "claude-code", folder, await site.token("agent", "bench"));
    try {
      const programs = {
        "Empty Node": ["-e", ""],
        "Our hook, released and recorded": [join(folder, "countersign/hook.cjs"), "claude-code"],
        "cc-safety-net's hook": [
          join(packageRoot, "node_modules/.bin/cc-safety-net"),
          "hook",
          "--claude-code",
        ],
      };
      const call = { tool_name: "Bash", tool_input: { command: "git status" }, cwd: home, session_id: "s" };
      const input = JSON.stringify({ hook_event_name: "PreToolUse", ...call });
      const env = { HOME: home, PATH: process.env.PATH, NODE_ENV: "production" } as const;
      const time = (args: string[]): number =>
        milliseconds(() => {
          const { status, stdout, stderr } = spawnSync(process.execPath, args, { input, env, cwd: home });
          if (status !== 0 || stdout.length > 0)
            throw new Error(`The call was not let through: ${stdout}${stderr}`);
        });
      const rounds = Array.from({ length: ROUNDS }, () => Object.values(programs).map(time));
      const medians = Object.keys(programs).map((_, index) => median(rounds.map((round) => round[index]!)));
      const [empty, ours, theirs] = medians as [number, number, number];
      printTable(
        Object.keys(programs).map((name, index) => [
          name,
          `${medians[index]!.toFixed(0)} ms`,
          `${(medians[index]! / empty).toFixed(2)} × Node`,
        ]),
      );
      return ours <= theirs;
    } finally {
      await disconnect();
      await site.stop();
      rmSync(home, { recursive: true });
    }
  },
};
