import fc from "fast-check";
import { expect, it } from "vitest";
import { nextState, type State, type Transition } from "@/lib/core/gate/lifecycle";
import { db } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { age, newActor, nonceOf, outcomeOf, stateOf, withGate } from "@/test/gate";
import { cancelAction } from "./cancel";
import { claimAction } from "./claim";
import { decideAction } from "./decide";
import { proposeAction } from "./propose";
import { settleAction } from "./settle";
import { sweep } from "./sweep";

withGate();

const STARTS = { "ls -la": "released", "rm -r build": "held", "rm -rf /": "blocked" } as const;

/** The transition that each operation asks for. It happens if the table allows it, and otherwise nothing does. */
const ASKS_FOR: Record<string, (state: State) => Transition | undefined> = {
  approve: () => "approved",
  reject: () => "rejected",
  approveAsAgent: () => undefined,
  approveWithOthersNonce: () => undefined,
  claim: () => "claimed",
  claimAnotherCall: (state) => (state === "approved" ? "cancelled" : undefined),
  cancel: () => "cancelled",
  succeed: () => "settled",
  fail: () => "failed",
  waitTooLong: (state) => (state === "released" ? "lost" : "expired"),
};

async function start(command: keyof typeof STARTS) {
  const [agent, person, other] = [
    await newActor("agent"),
    await newActor("approver"),
    await newActor("admin"),
  ];
  const call = shell(command);
  const { id } = await proposeAction(agent, call);
  const nonce = (await nonceOf(person, id)) ?? "none";
  const operations: Record<string, () => Promise<unknown>> = {
    approve: () => decideAction(person, id, { decision: "approve", nonce }),
    reject: () => decideAction(person, id, { decision: "reject", nonce }),
    approveAsAgent: () => decideAction(agent, id, { decision: "approve", nonce }),
    approveWithOthersNonce: () => decideAction(other, id, { decision: "approve", nonce }),
    claim: () => claimAction(agent, id, call),
    claimAnotherCall: () => claimAction(agent, id, shell("rm -r src")),
    cancel: () => cancelAction(agent, id),
    succeed: () => settleAction(agent, id, { status: "ok" }),
    fail: () => settleAction(agent, id, { status: "error" }),
    waitTooLong: () => age(id, 3601).then(sweep),
  };
  return { id, run: (name: string) => outcomeOf(operations[name]!()) };
}

async function loggedMoves(actionId: string) {
  const events = await db().auditEvent.findMany({ where: { actionId }, orderBy: { serial: "asc" } });
  return events
    .map(({ entry }) => JSON.parse(entry))
    .filter(({ facts }) => facts?.to)
    .map(({ type, facts }) => ({ via: type.replace("action.", ""), from: facts.from, to: facts.to }));
}

const commands = fc.oneof(
  { weight: 5, arbitrary: fc.constant("rm -r build" as const) },
  fc.constantFrom("ls -la" as const, "rm -rf /" as const),
);
// Weighted, or few sequences would get past the first decision.
const operations = fc.array(
  fc.constantFrom(...Object.keys(ASKS_FOR), "approve", "approve", "approve", "claim", "claim"),
  { minLength: 4, maxLength: 10 },
);

it("follows the transition table through random sequences, and logs exactly those moves", async () => {
  const seen = new Set<string>();
  const property = fc.asyncProperty(commands, operations, async (command, names) => {
    const { id, run } = await start(command);
    let state: State = STARTS[command];
    const moves = [];
    for (const name of names) {
      const via: Transition | undefined = ASKS_FOR[name]!(state);
      const to: State | undefined = via && nextState(state, via);
      const answer = await run(name);
      if (/^(approve|reject|claim)$/.test(name)) expect(answer === "ok").toBe(to !== undefined);
      if (to) moves.push({ via, from: state, to });
      state = to ?? state;
      expect(await stateOf(id)).toBe(state);
    }
    expect(await loggedMoves(id)).toEqual(moves);
    moves.forEach(({ via }) => seen.add(via!));
  });
  await fc.assert(property, { seed: 20_261, numRuns: 100 });
  expect([...seen].sort()).toEqual([
    "approved",
    "cancelled",
    "claimed",
    "expired",
    "failed",
    "lost",
    "rejected",
    "settled",
  ]);
});

it("leaves one unbroken path in the log when the same operations race", async () => {
  const property = fc.asyncProperty(operations, async (names) => {
    const { id, run } = await start("rm -r build");
    const answers = await Promise.all([...names, ...names].map(async (name) => `${name} ${await run(name)}`));
    let state: State | undefined = "held";
    for (const { via, from } of await loggedMoves(id)) {
      expect(from).toBe(state);
      state = nextState(from, via);
    }
    expect(await stateOf(id)).toBe(state);
    expect(answers.filter((answer) => /^(approve|reject) ok/.test(answer)).length).toBeLessThanOrEqual(1);
    expect(answers.filter((answer) => answer === "claim ok").length).toBeLessThanOrEqual(1);
  });
  await fc.assert(property, { seed: 20_262, numRuns: 30 });
});
