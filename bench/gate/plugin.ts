import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { packageRoot } from "@/cli/package-root";
import { RELEASED_COMMANDS } from "../commands";
import { connectForBench } from "../connected";
import { type Benchmark, judge, median, milliseconds, printTimes } from "../measure";
import { release, timeEach } from "./probes";
import { withSites } from "./site";

const WARM_UP_ROUNDS = 50;
const ROUNDS = 8;
const PEER = join(packageRoot, "node_modules/cc-safety-net/dist/bin/cc-safety-net.js");

/** With a bare environment, since extra certificates would add to every start of Node. */
export function runPeer(command: string, home: string): void {
  const event = {
    hook_event_name: "pre_tool_call",
    tool_name: "terminal",
    tool_input: { command },
    cwd: home,
  };
  execFileSync(process.execPath, [PEER, "hook", "--hermes-agent"], {
    input: JSON.stringify(event),
    env: { HOME: home, NODE_ENV: "production" },
    cwd: home,
  });
}

export const pluginSpeed: Benchmark = {
  name: "plugin-speed",
  run: () =>
    withSites(async (open) => {
      const site = await open(1);
      await timeEach(1000, () => release(site));
      const home = mkdtempSync(join(tmpdir(), "countersign-bench-"));
      const plugin = join(home, "plugins/countersign");
      const disconnect = await connectForBench(site.replicas[0]!, "hermes", home, site.agents[0]!);
      const python = spawn("python3", ["-B", join(import.meta.dirname, "plugin_calls.py"), plugin], {
        stdio: ["pipe", "pipe", "inherit"],
      });
      const answers = createInterface(python.stdout)[Symbol.asyncIterator]();
      const ours: number[] = [];
      const theirs: number[] = [];
      try {
        for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
          python.stdin.write(`${JSON.stringify(RELEASED_COMMANDS)}\n`);
          const { done, value } = await answers.next();
          if (done) throw new Error("The plugin's process ended early.");
          if (round < 0) continue;
          ours.push(...(JSON.parse(value) as number[]));
          for (const command of RELEASED_COMMANDS) theirs.push(milliseconds(() => runPeer(command, home)));
        }
      } finally {
        python.stdin.end();
        await disconnect();
        rmSync(home, { recursive: true });
      }
      printTimes({
        "The wait that the plugin adds to a call": ours,
        "cc-safety-net's hook process": theirs,
      });
      return judge([
        { name: "The plugin / the hook process", value: median(ours) / median(theirs), atMost: 0.08 },
      ]);
    }),
};
