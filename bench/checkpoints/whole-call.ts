import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { packageRoot } from "@/cli/package-root";
import { stopCompanion } from "@/test/companion-folder";
import { startConsole, type TestConsole } from "@/test/console";
import { POLICY } from "../gate/site";
import { type Benchmark, judge, median, milliseconds, printTable } from "../measure";
import { makeProject, sourceFile } from "./project";

const WARM_UP_ROUNDS = 5;
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 31);
const PEER = join(packageRoot, "node_modules/cc-safety-net/dist/bin/cc-safety-net.js");

interface Call {
  hermes: [tool: string, args: object];
  claude: [tool: string, input: object];
  /** What the tool does, by path. No command is run. */
  writes: Record<string, string>;
}

function callsIn(work: string): Record<string, () => Call> {
  const path = join(work, sourceFile(0));
  const command = (line: string, writes = {}): Call => ({
    hermes: ["terminal", { command: line, workdir: work }],
    claude: ["Bash", { command: line }],
    writes,
  });
  return {
    "A read": () => command("git status"),
    "A write": () => {
      const content = `// ${randomUUID()}\n`;
      return {
        hermes: ["write_file", { path, content }],
        claude: ["Write", { file_path: path, content }],
        writes: { [path]: content },
      };
    },
    "A script": () => command("npm run build", { [path]: `// ${randomUUID()}\n` }),
  };
}

/** A time is worth nothing if the call was let through without its undo. */
async function assertCovered(site: TestConsole, agent: string): Promise<void> {
  const api = site.operator();
  const { items } = await api.request<{ items: { id: string }[] }>("GET", `/history?agent=${agent}`);
  for (const { id } of items.slice(0, 2)) {
    const { undo, undoUntil } = await api.request<{ undo?: { why?: string }; undoUntil?: string }>(
      "GET",
      `/actions/${id}`,
    );
    if (!undoUntil) throw new Error(`A change by ${agent} cannot be undone. ${undo?.why}`);
  }
}

/** All that an agent waits for, before its tool runs and after, with the real adapters, companion and console. */
export const wholeCall: Benchmark = {
  name: "whole-call",
  async run() {
    const site = await startConsole({ policy: POLICY });
    const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "countersign-bench-")));
    const [home, work, companion] = ["home", "work", "companion"].map((name) => join(folder, name)) as [
      string,
      string,
      string,
    ];
    const env = {
      HOME: home,
      PATH: process.env.PATH,
      COUNTERSIGN_COMPANION_DIR: companion,
      NODE_ENV: "production",
    } as const;
    const node = (args: string[], event?: object): number =>
      milliseconds(() =>
        execFileSync(process.execPath, args, { env, cwd: work, input: JSON.stringify(event ?? {}) }),
      );
    let python: ReturnType<typeof spawn> | undefined;
    try {
      makeProject(work, 10_000, 20_000);
      const [hermesHome, claudeHome] = [join(home, ".hermes"), join(home, ".claude")];
      for (const each of [hermesHome, claudeHome]) fs.mkdirSync(each, { recursive: true });
      fs.writeFileSync(join(hermesHome, "config.yaml"), "");
      for (const [agent, path] of Object.entries({ hermes: hermesHome, "claude-code": claudeHome }))
        node([
          join(packageRoot, "dist/cli/main.js"),
          "connect",
          agent,
          "--home",
          path,
          "--data",
          site.data,
          "--name",
          agent,
          "--yes",
        ]);
      python = spawn(
        "python3",
        ["-B", join(import.meta.dirname, "plugin_call.py"), join(hermesHome, "plugins/countersign")],
        {
          cwd: work,
          env: { ...env, HERMES_HOME: hermesHome },
          stdio: ["pipe", "pipe", "inherit"],
        },
      );
      const answers = createInterface(python.stdout!)[Symbol.asyncIterator]();

      const ways: Record<string, (call: Call) => number | Promise<number>> = {
        "Hermes's plugin": async ({ hermes: [tool, args], writes }) => {
          python!.stdin!.write(`${JSON.stringify({ tool, args, writes })}\n`);
          const { done, value } = await answers.next();
          if (done) throw new Error("The plugin's process ended early.");
          return Number(value);
        },
        "Claude Code's two hooks": ({ claude: [tool_name, tool_input], writes }) => {
          const hook = [join(claudeHome, "countersign/hook.cjs"), "claude-code"];
          const event = { session_id: "s", cwd: work, tool_name, tool_input, tool_use_id: randomUUID() };
          const before = node(hook, { ...event, hook_event_name: "PreToolUse" });
          for (const [path, text] of Object.entries(writes)) fs.writeFileSync(path, text);
          return before + node(hook, { ...event, hook_event_name: "PostToolUse", tool_response: "done" });
        },
        "cc-safety-net's hook": ({ claude: [tool_name, tool_input] }) =>
          node([PEER, "hook", "--claude-code"], {
            hook_event_name: "PreToolUse",
            session_id: "s",
            cwd: work,
            tool_name,
            tool_input,
          }),
      };
      const calls = callsIn(work);
      const times = new Map<string, number[]>();
      for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        for (const [name, make] of Object.entries(calls)) {
          for (const [way, time] of Object.entries(ways)) {
            // A model takes longer than this between two calls.
            await sleep(50);
            const ms = await time(make());
            if (round >= 0) times.set(name + way, [...(times.get(name + way) ?? []), ms]);
          }
        }
      }
      for (const agent of ["hermes", "claude-code"]) await assertCovered(site, agent);
      const rows = Object.keys(calls).map((name) =>
        Object.keys(ways).map((way) => median(times.get(name + way)!)),
      );
      printTable([
        ["Median milliseconds", ...Object.keys(ways)],
        ...Object.keys(calls).map((name, index) => [name, ...rows[index]!.map((ms) => ms.toFixed(1))]),
      ]);
      const [plugin, , peer] = rows[0] as [number, number, number];
      return judge([
        { name: "A read through the plugin / cc-safety-net's hook", value: plugin / peer, atMost: 0.08 },
      ]);
    } finally {
      python?.stdin?.end();
      await stopCompanion(companion);
      await site.stop();
      fs.rmSync(folder, { recursive: true });
    }
  },
};
