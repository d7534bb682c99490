import { afterEach, describe, expect, it, vi } from "vitest";
import { OPERATOR, type Actor, type AgentActor } from "@/lib/services/auth/actor";
import { db, gateDb } from "@/lib/services/db/client";
import { currentPolicy } from "@/lib/services/policies";
import { shell } from "@/test/calls";
import { decide, newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { freeze } from "../freeze";
import { proposeAction } from ".";
import { stillAsJudged } from "./still-as-judged";

withGate();
afterEach(async () => {
  vi.restoreAllMocks();
  await setPolicy("mode: smart");
});

async function callsCounted({ id }: Actor) {
  return (await db().rateWindow.findUnique({ where: { agentId: id! } }))?.calls ?? 0;
}

describe.each([
  ["read", false],
  ["assumed", true],
])("when the state was %s", (_how, isAssumed) => {
  it.each(["nothing", "the policy", "the freeze", "the token"])("after %s has changed", async (changed) => {
    const agent = (await newActor("agent")) as AgentActor;
    const judged = { agent, digest: "digest", idempotencyKey: null, gate: { frozen: false, isAssumed } };
    const condition = stillAsJudged({ ...judged, ...(await currentPolicy()) });
    if (changed === "the policy") await setPolicy("mode: manual");
    if (changed === "the freeze") await freeze(OPERATOR, { agent: agent.name });
    if (changed === "the token")
      await db().token.update({ where: { id: agent.tokenId }, data: { revokedAt: new Date() } });
    const rows = await gateDb.$queryRaw<unknown[]>`${condition}`;
    expect([rows.length, await callsCounted(agent)]).toEqual(
      changed === "nothing" ? [1, Number(isAssumed)] : [0, 0],
    );
  });
});

describe("a harmless read", () => {
  it("is counted and recorded in one statement", async () => {
    const agent = await newActor("agent");
    await currentPolicy();
    const statements = vi.spyOn(gateDb, "$queryRaw");
    expect((await proposeAction(agent, shell("ls"), "key")).state).toBe("released");
    expect([statements.mock.calls.length, await callsCounted(agent)]).toEqual([1, 1]);
  });

  it("is not counted again when it is retried, and cannot lend its key", async () => {
    const agent = await newActor("agent");
    const { id } = await proposeAction(agent, shell("ls"), "key");
    expect((await proposeAction(agent, shell("ls"), "key")).id).toBe(id);
    expect(await outcomeOf(proposeAction(agent, shell("pwd"), "key"))).toBe("key_reused");
    expect(await callsCounted(agent)).toBe(1);
  });

  it("is blocked, and counted once, under a freeze", async () => {
    const agent = await newActor("agent");
    await freeze(OPERATOR, { agent: agent.name });
    expect((await proposeAction(agent, shell("ls"))).findings).toMatchObject([{ rule: "freeze" }]);
    expect(await callsCounted(agent)).toBe(1);
  });

  it("stays rejected under a policy that would now release it", async () => {
    const [agent, person] = [await newActor("agent"), await newActor("approver")];
    const call = { tool: "crm_get_contact", args: { id: "C-17" } };
    await setPolicy('tools: [{ match: crm_get_contact, score: "7" }]');
    await decide(person, (await proposeAction(agent, call)).id, "reject");
    await setPolicy("mode: smart");
    await currentPolicy();
    expect((await proposeAction(agent, call)).findings).toMatchObject([{ rule: "rejected_repeat" }]);
    const statements = vi.spyOn(gateDb, "$queryRaw");
    expect((await proposeAction(agent, { ...call, args: { id: "C-18" } })).state).toBe("released");
    expect(statements).toHaveBeenCalledTimes(1);
  });

  it("is released exactly as often as the rate allows, however many race", async () => {
    await setPolicy("rate_limit: { calls_per_minute: 7 }");
    await currentPolicy();
    const agent = await newActor("agent");
    const answers = await Promise.all(Array.from({ length: 30 }, () => proposeAction(agent, shell("ls"))));
    expect(answers.filter(({ state }) => state === "released")).toHaveLength(7);
    expect(await callsCounted(agent)).toBe(30);
  });
});
