// npm run fuzz -- --seed N --runs N [targets...]
import { randomInt } from "node:crypto";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { oneLine } from "@/lib/core/text/escape";
import { fuzz, TARGETS, timeInput } from "./fuzz";
import type { Recipe } from "./mutate";
import type { Target } from "./oracles";

const REPEATS = [1, 1, 2, 2, 3, 9, 70, 70, 1000, 30_000];
/** An input is stopped after this many times `--slow`. That is by the clock, so it leaves room for a busy machine. */
const PATIENCE = 10;
const MEASURABLE_MS = 100;
/** Twice the input takes twice the time if linear, and four times if quadratic. */
const STEEP = 3;

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,7}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1 to 99999999.");
  return Number(text);
}

function savedInput(path: string): string {
  try {
    const input: unknown = JSON.parse(readFileSync(path, "utf8"));
    if (typeof input === "string") return input;
    throw new Error("It must hold one JSON string.");
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
}

const program = new Command("npm run fuzz --")
  .argument("[targets...]", TARGETS.map(({ name }) => name).join(", "))
  .option("--seed <n>", "the same seed gives the same inputs (default: a new one)", wholeNumber)
  .option("--runs <n>", "inputs for each target", wholeNumber, 2000)
  .option("--slow <ms>", "fail an input that takes more processor time", wholeNumber, 3000)
  .option("--replay <file>", "give one target an input that a run saved", savedInput)
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();
const options = program.opts<{ seed?: number; runs: number; slow: number; replay?: string }>();
const { seed = randomInt(1, 1_000_000), runs, slow, replay } = options;
const chosen = program.args.map(
  (name) =>
    TARGETS.find((target) => target.name === name) ??
    program.error(`There is no target "${name}". --help lists them.`),
);

let folder: string | undefined;
function fail({ name }: Target, kind: "fault" | "slow", input: string): void {
  folder ??= mkdtempSync(join(tmpdir(), "countersign-fuzz-"));
  const path = join(folder, `${name}-${kind}.json`);
  writeFileSync(path, JSON.stringify(input));
  console.log(`  ${input.length} characters: ${oneLine(JSON.stringify(input), 300)}`);
  console.log(`  npm run fuzz -- ${name} --replay ${path}`);
  process.exitCode = 1;
}

function printError(error: unknown): void {
  const lines = String((error as Partial<Error>).stack ?? error).split("\n");
  for (const line of lines
    .filter((each) => !/node:|node_modules|evalmachine|fuzz\/fuzz/.test(each))
    .slice(0, 12))
    console.log(`  ${oneLine(line, 300)}`);
}

/** Timed afresh, since the first time may have paid for compiling, or for collecting what other inputs left. */
async function whySlow(target: Target, recipe: Recipe): Promise<string | undefined> {
  const times: number[] = [];
  for (const input of [0.25, 0.5, 1].map(recipe)) {
    const [first, second] = [await timeInput(target, input), await timeInput(target, input)];
    times.push(Math.min(first.milliseconds, second.milliseconds));
  }
  const [quarter, half, whole] = times as [number, number, number];
  if (whole > slow) return `TOO SLOW: ${whole.toFixed(0)} ms`;
  // What is quadratic and quick at this size can take minutes at the size that a request may have.
  // Times of a few milliseconds are noise, and a leap from them means that the smaller inputs were refused early.
  if (whole > MEASURABLE_MS && half > MEASURABLE_MS / 10 && whole > half * STEEP && half > quarter * STEEP)
    return `NOT LINEAR: ${times.map(Math.round).join(", ")} ms as its repeats double`;
  return undefined;
}

async function fuzzTarget(target: Target): Promise<void> {
  process.stdout.write(target.name.padEnd(18));
  const { refused, slowest, fault } = await fuzz(target, seed, runs, {
    repeats: REPEATS,
    mostMs: slow * PATIENCE,
  });
  if (fault) {
    console.log("FAULT");
    printError(fault.error);
    return fail(target, "fault", fault.input);
  }
  console.log(`${runs} inputs, ${refused} refused, slowest ${slowest[0]!.milliseconds.toFixed(0)} ms`);
  for (const { recipe, milliseconds } of slowest) {
    const why = milliseconds > Math.min(slow, MEASURABLE_MS) && (await whySlow(target, recipe));
    if (!why) continue;
    console.log(`  ${why}`);
    return fail(target, "slow", recipe());
  }
}

async function replayInput(target: Target, input: string): Promise<void> {
  try {
    const { wasRead, milliseconds } = await timeInput(target, input, slow * PATIENCE);
    console.log(`${wasRead ? "Read" : "Refused"} in ${milliseconds.toFixed(0)} ms.`);
    if (milliseconds > slow) process.exitCode = 1;
  } catch (error) {
    printError(error);
    process.exitCode = 1;
  }
}

if (replay === undefined) {
  console.log(`Seed ${seed}`);
  for (const target of chosen.length > 0 ? chosen : TARGETS) await fuzzTarget(target);
  console.log(`Seed ${seed} ${process.exitCode ? "failed" : "passed"}.`);
} else if (chosen.length === 1) await replayInput(chosen[0]!, replay);
else program.error("Name one target to give the input to.");
