import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { reach, send } from "@/cli/companion/socket";
import { ADAPTER_LINK, type AdapterLink, CALLS_SOCKET } from "@/lib/host/companion/names";
import { startConsole, type TestConsole } from "@/test/console";
import { connectForBench } from "../connected";
import { type Benchmark, judge, median, milliseconds, printTimes } from "../measure";
import { runPeer } from "./plugin";
import { POLICY } from "./site";

const WARM_UP_ROUNDS = 40;
const ROUNDS = 41;
const SCRIPT_BYTES = 10_240;
const READ = "grep -n total src/billing.py";

/** Each is made of one step, repeated under new names, and all its steps are reached. None is run. */
const SCRIPTS: Record<string, [command: string, start: string, step: (name: string) => string]> = {
  "report.sh": [
    "bash report.sh",
    "set -euo pipefail\nmkdir -p out\n",
    (name) => `
# Counts the rows of one region, and keeps the busiest days.
report_${name}() {
  local source="data/${name}.csv"
  if [ ! -f "$source" ]; then
    echo "There is no data for ${name}" >&2
    return 0
  fi
  tail -n +2 "$source" | cut -d, -f1 | sort | uniq -c | sort -rn | head -5 > "out/${name}.txt"
}
report_${name}
`,
  ],
  "report.py": [
    "python3 report.py",
    "import csv\nimport json\nfrom pathlib import Path\n",
    (name) => `

def report_${name}():
    """Sums the orders of one region by day."""
    totals = {}
    with open("data/${name}.csv", newline="") as source:
        for row in csv.DictReader(source):
            totals[row["day"]] = totals.get(row["day"], 0) + float(row["amount"])
    Path("out/${name}.txt").write_text(json.dumps(totals, indent=2))


report_${name}()
`,
  ],
  "report.js": [
    "node report.js",
    'const fs = require("node:fs");\n',
    (name) => `
/** Sums the orders of one region by day. */
function report_${name}() {
  const totals = {};
  for (const line of fs.readFileSync("data/${name}.csv", "utf8").split("\\n").slice(1)) {
    const [day, amount] = line.split(",");
    totals[day] = (totals[day] ?? 0) + Number(amount);
  }
  fs.writeFileSync("out/${name}.txt", JSON.stringify(totals, null, 2));
}
report_${name}();
`,
  ],
};

/** Each round has new ones, since parses are cached by their text. */
function writeScripts(folder: string, round: number): void {
  for (const [name, [, start, step]] of Object.entries(SCRIPTS)) {
    let text = start;
    for (let count = 0; text.length < SCRIPT_BYTES; count++) text += step(`region${count}`);
    fs.writeFileSync(join(folder, name), text + "\n".repeat(round));
  }
}

/** A time is worth nothing if the script was let through unread. */
async function assertRead(site: TestConsole): Promise<void> {
  const api = site.operator();
  const { items } = await api.request<{ items: { id: string }[] }>("GET", "/history?agent=bench");
  for (const { id } of items.slice(0, Object.keys(SCRIPTS).length)) {
    const { scripts, headline } = await api.request<{ scripts?: string[]; headline: string }>(
      "GET",
      `/actions/${id}`,
    );
    if (!scripts) throw new Error(`No script was read for “${headline}”.`);
  }
}

/** What looking at the disk adds to a call, with the real plugin, companion and console, and with no checkpoint. */
export const evidenceSpeed: Benchmark = {
  name: "evidence-speed",
  async run() {
    const site = await startConsole({ policy: `${POLICY}\nundo_seconds: 0` });
    const scratch = fs.mkdtempSync(join(tmpdir(), "countersign-bench-"));
    const [home, work] = [join(scratch, "hermes"), join(scratch, "work")];
    for (const folder of [home, work]) fs.mkdirSync(folder);
    const plugin = join(home, "plugins/countersign");
    const disconnect = await connectForBench(site, "hermes", home, await site.token("agent", "bench"));
    const { folder, agent } = JSON.parse(fs.readFileSync(join(plugin, ADAPTER_LINK), "utf8")) as AdapterLink;
    const line = (await reach(folder, CALLS_SOCKET))!;
    const python = spawn("python3", ["-B", join(import.meta.dirname, "plugin_calls.py"), plugin, work], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    const answers = createInterface(python.stdout)[Symbol.asyncIterator]();
    const runs = Object.values(SCRIPTS).map(([command]) => command);
    const commands = [READ, ...runs, ...runs];
    const [rounds, looks, theirs]: [number[][], number[], number[]] = [[], [], []];
    try {
      for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        writeScripts(work, round + WARM_UP_ROUNDS);
        python.stdin.write(`${JSON.stringify(commands)}\n`);
        const { done, value } = await answers.next();
        if (done) throw new Error("The plugin's process ended early.");
        await sleep(20);
        const began = performance.now();
        send(line, { agent, call: { tool: "terminal", args: { command: READ }, cwd: work, session: "s" } });
        await once(line, "data");
        if (round < 0) continue;
        looks.push(performance.now() - began);
        rounds.push(JSON.parse(value) as number[]);
        theirs.push(milliseconds(() => runPeer(commands[1]!, home)));
      }
      await assertRead(site);
    } finally {
      python.stdin.end();
      line.destroy();
      await disconnect();
      await site.stop();
      fs.rmSync(scratch, { recursive: true });
    }
    const [read, ...scripts] = commands.map((_, index) => rounds.map((round) => round[index]!));
    const names = Object.keys(SCRIPTS);
    printTimes({
      "The companion's answer about a read": looks,
      "The plugin's whole wait for a read": read!,
      ...Object.fromEntries(names.map((name, index) => [`For a new ${name}, of 10 KB`, scripts[index]!])),
      ...Object.fromEntries(
        names.map((name, index) => [`For ${name} again`, scripts[names.length + index]!]),
      ),
      "cc-safety-net's hook process": theirs,
    });
    return judge(
      names.map((name, index) => ({
        name: `What a new ${name} adds to a read / the hook process`,
        value: (median(scripts[index]!) - median(read!)) / median(theirs),
        atMost: 0.25,
      })),
    );
  },
};
