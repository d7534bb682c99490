// npm run faults -- --seed N --minutes M
import { randomInt } from "node:crypto";
import { Command, InvalidArgumentError, Option } from "commander";
import { check, entriesOf } from "./check";
import { LONG, SHORT } from "./plan";
import { type Plant, plant, PLANTS } from "./plants";
import { FaultRun } from "./run";
import { tally } from "./tally";

const MOST_PRINTED = 30;

const numberUpTo = (most: number) => (text: string) => {
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a number from 0 to ${most}.`);
};

const options = new Command("npm run faults --")
  .option("--seed <number>", "fixes the workload and the faults (default: a new one)", numberUpTo(2 ** 32))
  .option("--minutes <number>", "how long new rounds begin; 0 is the short run of CI", numberUpTo(600), 5)
  .addOption(
    new Option("--plant <defect>", "breaks the system, so the run must fail").choices(Object.keys(PLANTS)),
  )
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts<{ seed?: number; minutes: number; plant?: Plant }>();
const { seed = randomInt(1_000_000), minutes } = options;

const run = new FaultRun(seed, minutes > 0 ? LONG : SHORT);
console.log(`Seed ${seed}, in ${run.folder}`);
// An exit stops every child, where the signal alone would leave the database running.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(2));

let passed = false;
try {
  await run.start();
  if (options.plant) await plant(run.site, options.plant);
  const { calls, faults, surprises } = run.site.ledger;
  const end = Date.now() + minutes * 60_000;
  while (Date.now() < end && surprises.length === 0) {
    await run.round();
    console.log(`Round ${run.rounds}: ${calls.length} calls and ${faults.length} faults so far`);
  }
  const evidence = await (surprises.length === 0 ? run.fillQuotas() : run.evidence());
  run.save(evidence);
  for (const { what, count } of [
    ...tally(evidence),
    { what: "records", count: entriesOf(evidence.log).length },
  ])
    console.log(`${String(count).padStart(7)}  ${what}`);
  const violations = check(evidence);
  for (const { rule, message } of violations.slice(0, MOST_PRINTED)) console.log(`[${rule}] ${message}`);
  passed = violations.length === 0;
  const broken = [...new Set(violations.map(({ rule }) => rule))].join(", ");
  if (!passed) console.log(`Violations: ${violations.length}. Rules broken: ${broken}.`);
} catch (error) {
  console.error(error);
  run.save();
}
await run.stop({ keep: !passed });
console.log(passed ? `Seed ${seed} passed.` : `Seed ${seed} failed. The evidence is in ${run.folder}`);
process.exit(passed ? 0 : 1);
