import fc from "fast-check";
import { Unproven } from "@/lib/core/merkle/verdict";
import { isRefusal } from "@/lib/core/refusal";
import { Obstacle } from "@/lib/core/staged/obstacle";
import { mutated } from "./mutate";
import { assertClear, type Target } from "./oracles";
import { CALLS } from "./targets/calls";
import { HERMES_FILES } from "./targets/hermes";
import { PROOFS } from "./targets/proofs";
import { SETTINGS } from "./targets/settings";
import { WIRE } from "./targets/wire";

export const TARGETS: Target[] = [...CALLS, ...SETTINGS, ...HERMES_FILES, ...PROOFS, ...WIRE];

export interface Report {
  refused: number;
  slowest: { input: string; milliseconds: number };
  /** The first fault, with its input made as plain as it can be. */
  fault?: { input: string; error: unknown };
}

/** Whether the input was read. Throws if the target's oracle fails. */
export async function tryInput(target: Target, input: string): Promise<boolean> {
  try {
    await target.check(input);
    return true;
  } catch (error) {
    if (!isRefusal(error) && !(error instanceof Obstacle) && !(error instanceof Unproven)) throw error;
    assertClear(error.message);
    return false;
  }
}

/** Repeating a piece 70 times passes the nesting limit. Thousands of times shows what is not linear. */
export async function fuzz(
  target: Target,
  seed: number,
  runs: number,
  repeats = [1, 2, 70],
): Promise<Report> {
  const report: Report = { refused: 0, slowest: { input: "", milliseconds: 0 } };
  const property = fc.asyncProperty(mutated(target.samples, repeats), async (input) => {
    const start = process.cpuUsage();
    if (!(await tryInput(target, input))) report.refused++;
    const { user, system } = process.cpuUsage(start);
    const milliseconds = (user + system) / 1000;
    if (milliseconds > report.slowest.milliseconds) report.slowest = { input, milliseconds };
  });
  const { counterexample, errorInstance } = await fc.check(property, { seed, numRuns: runs, unbiased: true });
  return counterexample ? { ...report, fault: { input: counterexample[0], error: errorInstance } } : report;
}
