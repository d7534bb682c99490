import { execFileSync } from "node:child_process";
import { startConsole } from "@/test/console";
import { closeConnections } from "./gate/client";
import { callsPerSecond, release, timeEach } from "./gate/probes";
import { POLICY } from "./gate/site";
import { type Benchmark, judge, median, percentile, printTable } from "./measure";

const CONNECTIONS = 10;
const ROUNDS = 3;
const LOAD_SECONDS = 10;
const CALLS_A_ROUND = 300;

interface Figures {
  startSeconds: number;
  megabytes: number;
  times: number[];
  rate: number;
}

async function measure(engine: "pglite" | "cluster"): Promise<Figures> {
  const started = performance.now();
  const running = await startConsole({ policy: POLICY, env: { COUNTERSIGN_DATABASE: engine } });
  const startSeconds = (performance.now() - started) / 1000;
  try {
    const site = { agentApi: `${running.url}/api/v1`, agents: [await running.token("agent", "bench")] };
    const [times, rates]: [number[], number[]] = [[], []];
    await callsPerSecond(CONNECTIONS, LOAD_SECONDS, () => release(site));
    for (let round = 0; round < ROUNDS; round++) {
      times.push(...(await timeEach(CALLS_A_ROUND, () => release(site))));
      rates.push(await callsPerSecond(CONNECTIONS, LOAD_SECONDS, () => release(site)));
    }
    const kilobytes = execFileSync("ps", ["-o", "rss=", "-p", String(running.pid)], { encoding: "utf8" });
    return { startSeconds, megabytes: Number(kilobytes) / 1024, times, rate: median(rates) };
  } finally {
    closeConnections();
    await running.stop();
  }
}

export const embeddedDatabase: Benchmark = {
  name: "embedded",
  async run() {
    const [cluster, embedded] = [await measure("cluster"), await measure("pglite")];
    const row = (name: string, digits: number, read: (figures: Figures) => number): string[] => [
      name,
      ...[embedded, cluster].map((figures) => read(figures).toFixed(digits)),
    ];
    printTable([
      ["", "Embedded", "Private cluster"],
      row("First start, seconds", 1, ({ startSeconds }) => startSeconds),
      row("The console's memory, MB", 0, ({ megabytes }) => megabytes),
      row("A released call, median ms", 1, ({ times }) => median(times)),
      row("A released call, 99th ms", 1, ({ times }) => percentile(times, 0.99)),
      row(`Calls a second at ${CONNECTIONS} connections`, 0, ({ rate }) => rate),
    ]);
    return judge([
      { name: "Throughput, embedded / cluster", value: embedded.rate / cluster.rate, atLeast: 0.1 },
    ]);
  },
};
