import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { oneLine } from "@/lib/core/text/escape";
import { fuzz, TARGETS } from "./fuzz";

const REPEATS = [1, 1, 2, 2, 3, 9, 70, 70, 1000, 30_000];

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(text);
}

const program = new Command("npm run fuzz --")
  .argument("[targets...]", TARGETS.map(({ name }) => name).join(", "))
  .option("--seed <n>", "the same seed gives the same inputs", wholeNumber, 1)
  .option("--runs <n>", "inputs for each target", wholeNumber, 2000)
  .option("--slow <ms>", "report an input that takes more processor time", wholeNumber, 1000)
  .parse();
const { seed, runs, slow } = program.opts<{ seed: number; runs: number; slow: number }>();
const chosen = program.args.map(
  (name) =>
    TARGETS.find((target) => target.name === name) ??
    program.error(`There is no target "${name}". --help lists them.`, { exitCode: 2 }),
);

let folder: string | undefined;
function keep(name: string, input: string): string {
  folder ??= mkdtempSync(join(tmpdir(), "countersign-fuzz-"));
  const path = join(folder, `${name}.json`);
  writeFileSync(path, JSON.stringify(input));
  return `${input.length} characters, in ${path}`;
}

for (const target of chosen.length > 0 ? chosen : TARGETS) {
  const { refused, slowest, fault } = await fuzz(target, seed, runs, REPEATS);
  const summary = `${runs} inputs, ${refused} refused, slowest ${slowest.milliseconds.toFixed(0)} ms`;
  console.log(`${target.name.padEnd(18)}${fault ? "FAULT" : summary}`);
  if (slowest.milliseconds > slow) console.log(`  Slow: ${keep(`${target.name}-slow`, slowest.input)}`);
  if (!fault) continue;
  const cause = fault.error instanceof Error ? fault.error.stack : fault.error;
  console.log(`  ${oneLine(String(cause), 600)}\n  ${oneLine(JSON.stringify(fault.input), 400)}`);
  console.log(`  ${keep(target.name, fault.input)}`);
  process.exitCode = 1;
}
