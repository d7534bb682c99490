import { groupDigits } from "@/lib/core/text/words";
import { withConsoleLimits } from "./limits/console";
import { OFFLINE_LIMITS, USUAL_INPUTS } from "./limits/offline";
import { CAPS, type Cost, type Limit, runCapped, type Workload } from "./limits/trial";
import { type Benchmark, printTable } from "./measure";

/** For ten times the input. Linear is 10, plus noise and the collector's share; quadratic would be 100. */
const MOST_GROWTH = 25;
/** Below these a figure is noise. */
const SMALLEST = { seconds: 0.1, mib: 16 };

const isWanted = ({ name }: Workload): boolean => name.includes(process.env.BENCH_LIMIT ?? "");
const cell = ({ seconds, mib }: Cost): string => `${seconds.toFixed(2)} s ${mib.toFixed(0).padStart(4)} MiB`;

function capFaults(costs: Cost[]): string[] {
  return costs.flatMap(({ crashed, seconds, mib, said }) => {
    if (crashed) return `crashed: ${said.slice(-200)}`;
    return seconds > CAPS.seconds || mib > CAPS.residentMiB ? "passed a cap" : [];
  });
}

/** Without what it costs to start, which would flatter the ratio. */
function growthFaults(small: Cost, large: Cost, idle: Cost): string[] {
  return (["seconds", "mib"] as const).flatMap((part) => {
    const growth = (large[part] - idle[part]) / Math.max(small[part] - idle[part], SMALLEST[part]);
    return growth > MOST_GROWTH ? `grew ${growth.toFixed(0)} times in ${part}` : [];
  });
}

async function tryLimit({ name, size, refusal, attempt }: Limit, idle: Cost): Promise<[string[], string[]]> {
  const costs: Cost[] = [];
  for (const each of [Math.ceil(size / 10), size, size + 1, size * 10]) costs.push(await attempt(each));
  const [tenth, at, over, tenfold] = costs as [Cost, Cost, Cost, Cost];
  const faults = [...capFaults(costs), ...growthFaults(tenth, at, idle)];
  if (refusal.test(tenth.said) || refusal.test(at.said)) faults.push("was refused within the limit");
  for (const { said } of [over, tenfold]) {
    if (!refusal.test(said)) faults.push(`did not name the limit: ${said.slice(-200)}`);
  }
  if (tenfold.seconds > 2 * at.seconds + 1) faults.push("was slow to refuse");
  return [[`${name}, ${groupDigits(size)}`, ...costs.map(cell)], faults];
}

async function tryUsual({ name, size, attempt }: Workload, idle: Cost): Promise<[string[], string[]]> {
  const costs = [await attempt(size), await attempt(size * 10)] as const;
  const faults = [...capFaults([...costs]), ...growthFaults(...costs, idle)];
  return [[`${name}, ${groupDigits(size)}`, ...costs.map(cell)], faults];
}

async function table<T extends Workload>(
  header: string[],
  workloads: T[],
  idle: Cost,
  trial: (workload: T, idle: Cost) => Promise<[row: string[], faults: string[]]>,
): Promise<boolean> {
  const rows = [header];
  const missed: string[] = [];
  for (const workload of workloads.filter(isWanted)) {
    const [row, faults] = await trial(workload, idle);
    rows.push(row);
    missed.push(...faults.map((fault) => `  MISSED: ${workload.name} ${fault}`));
  }
  if (rows.length > 1) printTable(rows);
  console.log(missed.join("\n"));
  return missed.length === 0;
}

export const limits: Benchmark = {
  name: "limits",
  async run() {
    // The first run may build the command line.
    runCapped(["--version"]);
    const idle = runCapped(["--version"]);
    console.log(`  Starting the command line: ${cell(idle)}`);
    const sizes = ["A tenth", "At the limit", "One over", "Ten times"];
    const met = [
      await table(["Offline", ...sizes], OFFLINE_LIMITS, idle, tryLimit),
      await table(["Usual input", "As it is", "Ten times"], USUAL_INPUTS, idle, tryUsual),
      await withConsoleLimits((served, resting) => table(["Console", ...sizes], served, resting, tryLimit)),
    ];
    return met.every(Boolean);
  },
};
