import { createContext, Script } from "node:vm";
import fc from "fast-check";
import { mutated, type Recipe } from "./mutate";
import { assertClear, isDeclined, type Target } from "./oracles";
import { CALLS } from "./targets/calls";
import { GRANTS } from "./targets/grants";
import { HERMES_FILES } from "./targets/hermes";
import { PROOFS } from "./targets/proofs";
import { SETTINGS } from "./targets/settings";
import { SHOWN } from "./targets/shown";
import { WIRE } from "./targets/wire";

export const TARGETS: Target[] = [
  ...CALLS,
  ...GRANTS,
  ...SHOWN,
  ...SETTINGS,
  ...HERMES_FILES,
  ...PROOFS,
  ...WIRE,
];

export interface Report {
  refused: number;
  /** Several, the slowest first, since with fewer repeats an input can change its shape. */
  slowest: { recipe: Recipe; milliseconds: number }[];
  /** The first fault, with its input made as plain as it can be. */
  fault?: { input: string; error: unknown };
}

interface Options {
  /** Repeating a piece 70 times passes the nesting limit. Thousands of times shows what is not linear. */
  repeats?: number[];
  /** An input that takes longer by the clock is stopped, and is a fault. */
  mostMs?: number;
}

const [CALL_WORK, CONTEXT] = [new Script("work()"), createContext()];

/** Only a script's timeout can stop a loop or a regular expression that never gives way. */
function within(timeout: number, work: () => unknown): unknown {
  return CALL_WORK.runInContext(Object.assign(CONTEXT, { work }), { timeout, displayErrors: false });
}

const wasStopped = (error: unknown) => (error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";

/** Whether the input was read. Throws if the target's oracle fails. */
export async function tryInput(target: Target, input: string, mostMs?: number): Promise<boolean> {
  try {
    return (await (mostMs ? within(mostMs, () => target.check(input)) : target.check(input))) !== false;
  } catch (error) {
    if (!isDeclined(error)) throw error;
    assertClear(error.message);
    return false;
  }
}

/** Tries one input, and gives the processor time of one reading. */
export async function timeInput(target: Target, input: string, mostMs?: number) {
  const { readings = 1 } = target;
  const start = process.cpuUsage();
  const wasRead = await tryInput(target, input, mostMs && mostMs * readings);
  const { user, system } = process.cpuUsage(start);
  return { wasRead, milliseconds: (user + system) / 1000 / readings };
}

export async function fuzz(
  target: Target,
  seed: number,
  runs: number,
  { repeats = [1, 2, 70], mostMs }: Options = {},
): Promise<Report> {
  const report: Report = { refused: 0, slowest: [] };
  let stopped = false;
  const property = fc.asyncProperty(mutated(target.samples, repeats), async (recipe) => {
    // Making a stopped input plainer would cost the whole wait at each step.
    if (stopped) return;
    const { wasRead, milliseconds } = await timeInput(target, recipe(), mostMs).catch((error: unknown) => {
      stopped = wasStopped(error);
      throw error;
    });
    if (!wasRead) report.refused++;
    report.slowest = [...report.slowest, { recipe, milliseconds }]
      .sort((a, b) => b.milliseconds - a.milliseconds)
      .slice(0, 3);
  });
  const { counterexample, errorInstance } = await fc.check(property, { seed, numRuns: runs, unbiased: true });
  return counterexample ? { ...report, fault: { input: counterexample[0](), error: errorInstance } } : report;
}
