// npm run faults -- --seed N --minutes M
import { randomInt } from "node:crypto";
import { Command, InvalidArgumentError, Option } from "commander";
import { check, entriesOf } from "./check";
import type { Evidence } from "./evidence";
import { LONG, SHORT } from "./plan";
import { type Plant, plant, PLANTS } from "./plants";
import { FaultRun } from "./run";
import { storyOf } from "./story";
import { tally } from "./tally";

const MOST_PRINTED = 30;
const MOST_STORIES = 3;
const EXIT_CODES = { passed: 0, failed: 1, "got stuck": 1, "was interrupted": 130 };
type Ending = keyof typeof EXIT_CODES;

const numberUpTo = (most: number) => (text: string) => {
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a number from 0 to ${most}.`);
};

const options = new Command("npm run faults --")
  .option("--seed <number>", "fixes the workload and the faults (default: a new one)", numberUpTo(2 ** 32))
  .option("--minutes <number>", "how long new rounds begin; 0 is the short run of CI", numberUpTo(600), 5)
  .addOption(
    new Option("--plant <defect>", "breaks the system, to see the run fail").choices(Object.keys(PLANTS)),
  )
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts<{ seed?: number; minutes: number; plant?: Plant }>();
const { seed = randomInt(1_000_000), minutes } = options;

const run = new FaultRun(seed, minutes > 0 ? LONG : SHORT);
console.log(`Seed ${seed}, in ${run.folder}`);

async function gatherEvidence(): Promise<Evidence> {
  await run.start();
  if (options.plant) await plant(run.site, options.plant);
  const { calls, faults, surprises } = run.site.ledger;
  const end = Date.now() + minutes * 60_000;
  while (Date.now() < end && surprises.length === 0) {
    await run.round();
    console.log(`Round ${run.rounds}: ${calls.length} calls and ${faults.length} faults so far`);
  }
  return surprises.length === 0 ? run.fillQuotas() : run.evidence();
}

function judge(evidence: Evidence): Ending {
  run.save(evidence);
  const records = { what: "records", count: entriesOf(evidence.log).length };
  for (const { what, count } of [...tally(evidence), records])
    console.log(`${String(count).padStart(7)}  ${what}`);
  const violations = check(evidence);
  if (violations.length === 0) return "passed";
  for (const { rule, message } of violations.slice(0, MOST_PRINTED)) console.log(`[${rule}] ${message}`);
  const named = evidence.calls.filter(({ name }) =>
    violations.some(({ message }) => message.startsWith(`${name} `)),
  );
  for (const call of named.slice(0, MOST_STORIES)) console.log(`\n${storyOf(call, evidence).join("\n")}`);
  const broken = [...new Set(violations.map(({ rule }) => rule))].join(", ");
  console.log(`\nViolations: ${violations.length}. Rules broken: ${broken}.`);
  return "failed";
}

// Left to itself, a signal would leave the database running.
const interrupted = new Promise<undefined>((resolve) => {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve(undefined));
});
const ending = await Promise.race([gatherEvidence(), interrupted])
  .then((evidence): Ending => (evidence ? judge(evidence) : "was interrupted"))
  .catch((error: unknown): Ending => {
    console.error(error);
    return "got stuck";
  });
if (ending === "was interrupted" || ending === "got stuck") run.save();
await run.stop({ keep: ending !== "passed" });
console.log(`Seed ${seed} ${ending}.${ending === "passed" ? "" : ` The evidence is in ${run.folder}`}`);
if (ending === "passed" && options.plant)
  console.log("The planted defect did not show. Give it more minutes.");
process.exit(EXIT_CODES[ending]);
