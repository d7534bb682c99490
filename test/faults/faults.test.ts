// The short fault run, and then proof that the checker would have caught each kind of fault in it.
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFailed } from "vitest";
import { runCli } from "../cli";
import { makeCall } from "./agent";
import { check, type Rule } from "./check";
import { Dice } from "./dice";
import { type Evidence, OUTAGES } from "./evidence";
import { FORGERIES } from "./forgeries";
import { type CallPlan, planCall, planOutage, SHORT } from "./plan";
import { plant, PLANTS } from "./plants";
import { FaultRun } from "./run";

const SEED = 1;
const MOST_PLANTED_CALLS = 20;

const brokenRules = (evidence: Evidence): Rule[] => check(evidence).map(({ rule }) => rule);

it("takes its calls and outages from the seed alone, with every outage in each cycle", () => {
  const plansOf = (seed: number) => ({
    calls: ["a", "b", "c"].map((name) => ({ ...planCall(new Dice(seed), name), dice: null })),
    outages: OUTAGES.map((_, index) => planOutage(new Dice(seed), OUTAGES.length + index)),
  });
  expect(plansOf(7)).toEqual(plansOf(7));
  expect(plansOf(7).calls).not.toEqual(plansOf(8).calls);
  expect(plansOf(7).outages).not.toEqual(plansOf(8).outages);
  expect(new Set(plansOf(7).outages.map(({ kind }) => kind))).toEqual(new Set(OUTAGES));
});

describe(`the run of seed ${SEED}`, () => {
  const run = new FaultRun(SEED, SHORT);
  let evidence: Evidence;
  let keep = true;

  beforeAll(async () => {
    try {
      await run.start();
      evidence = await run.fillQuotas();
      keep = check(evidence).length > 0;
    } finally {
      run.save(evidence);
    }
  }, 1_200_000);

  afterAll(async () => {
    await run.stop({ keep });
    if (keep) console.error(`Seed ${SEED} failed. The evidence is in ${run.folder}`);
  });

  /** On a busy machine a snapshot can come late, and that cancels the approval. */
  async function runTimes(times: number, conduct: Pick<CallPlan, "manner" | "votes">): Promise<void> {
    const { agents, ledger } = run.site;
    for (let attempt = 0; attempt < MOST_PLANTED_CALLS; attempt++) {
      const plan = planCall(new Dice(SEED), `planted-${ledger.calls.length}`);
      await makeCall(run.site, agents[0]!, { ...plan, ...conduct, kind: "delete", undo: "no" });
      if (ledger.calls.at(-1)!.runs.length === times) return;
    }
  }

  it("breaks no rule", () => {
    expect(check(evidence)).toEqual([]);
  });

  it("leaves an export that the command line verifies against the kept checkpoints", async () => {
    const [log, keys, kept] = ["log.jsonl", "keys.txt", "checkpoints.txt"].map((name) =>
      join(run.folder, name),
    );
    const { code, stdout } = await runCli(["audit", "verify", log!, "--key", keys!, "--checkpoint", kept!]);
    expect(stdout).toContain(`It agrees with ${evidence.checkpoints.length} kept checkpoints`);
    expect(code).toBe(0);
  });

  it.each(FORGERIES)("is failed under “$breaks” when $fault", ({ breaks, says, forge }) => {
    const forged = structuredClone(evidence);
    forge(forged);
    expect(check(forged)).toContainEqual({ rule: breaks, message: expect.stringContaining(says) });
  });

  it("is failed once triggers let a claim succeed twice, and lose rejections", async ({ skip }) => {
    skip(keep, "The evidence of the failed run must stay as it is.");
    onTestFailed(() => void (keep = true));
    const plants = ["claim-twice", "lose-rejection"] as const;
    for (const name of plants) await plant(run.site, name);
    await runTimes(2, { manner: "claims twice", votes: ["approve", "approve"] });
    await runTimes(1, { manner: "patient", votes: ["reject"] });

    const broken = brokenRules(await run.evidence());
    expect(broken).toEqual(expect.arrayContaining(plants.map((name) => PLANTS[name].breaks)));
    expect(broken).not.toContain("log verifies");
  }, 600_000);
});
