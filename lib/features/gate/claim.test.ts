import { describe, expect, it } from "vitest";
import { OPERATOR } from "@/lib/services/auth/actor";
import { shell, tool } from "@/test/calls";
import {
  age,
  decide,
  eventsOf,
  everythingStored,
  heldAction,
  newActor,
  outcomeOf,
  setPolicy,
  stateOf,
  withGate,
} from "@/test/gate";
import { acknowledgeAlert } from "../alerts/acknowledge";
import { listAlerts } from "../alerts/list";
import { allowForSession } from "../grants/session";
import { readReceipt } from "../history/receipt";
import { cancelAction } from "./cancel";
import { claimAction } from "./claim";
import { freeze, liftFreeze } from "./freeze";
import { proposeAction } from "./propose";
import { revealArguments } from "./reveal";
import { settleAction } from "./settle";

withGate();

async function approvedAction(call?: object) {
  const held = await heldAction(call);
  await decide(held.person, held.id, "approve");
  return held;
}

const alertsFor = async (id: string) =>
  (await listAlerts(OPERATOR)).filter(({ actionId }) => actionId === id);

describe("claiming", () => {
  it("needs an approval, and the agent that asked", async () => {
    const { agent, person, call, id } = await heldAction();
    expect(await outcomeOf(claimAction(agent, id, call))).toBe("conflict");
    await decide(person, id, "approve");
    expect(await outcomeOf(claimAction(await newActor("agent"), id, call))).toBe("not_found");
    expect(await outcomeOf(claimAction(person, id, call))).toBe("forbidden");
    expect(await claimAction(agent, id, call)).toMatchObject({ state: "released", verdict: "hold" });
  });

  it.each([
    ["docker", "local", "cancelled"],
    ["docker", "ssh", "cancelled"],
    [undefined, "ssh", "cancelled"],
    ["docker", "docker", "released"],
    ["docker", undefined, "released"],
    [undefined, "local", "released"],
  ])("of an approval for the backend %s, on %s, leaves it %s", async (shown, claimed, state) => {
    const { agent, call, id } = await approvedAction(shell("rm -r build", { backend: shown }));
    await outcomeOf(claimAction(agent, id, { ...call, backend: claimed }));
    expect(await stateOf(id)).toBe(state);
  });

  it("is not spared by a session's grant for the same call on another backend", async () => {
    const inDocker = shell("rm -r build", { backend: "docker", session: "s1" });
    const { agent, person, id } = await approvedAction(inDocker);
    await allowForSession(person, { actionId: id });
    const stateOn = async (backend: string) => (await proposeAction(agent, { ...inDocker, backend })).state;
    expect([await stateOn("docker"), await stateOn("local")]).toEqual(["released", "held"]);
  });

  it("answers again only to the same key and call, and only until the outcome", async () => {
    const { agent, call, id } = await approvedAction();
    const claims = [
      [call, "k1"],
      [call, "k1"],
      [call, "k2"],
      [call, null],
      [shell("rm -r other"), "k1"],
    ] as const;
    const answers = [];
    for (const [claim, key] of claims) answers.push(await outcomeOf(claimAction(agent, id, claim, key)));
    expect(answers).toEqual(["ok", "ok", "conflict", "conflict", "conflict"]);
    await settleAction(agent, id, { status: "ok" });
    expect(await outcomeOf(claimAction(agent, id, call, "k1"))).toBe("conflict");
    expect(await eventsOf(id)).toEqual(["proposed", "approved", "claimed", "settled"]);
  });

  it.each([
    ["arguments", { args: { command: "rm -r src" } }],
    ["tool", { tool: "process" }],
    ["directory", { cwd: "/srv" }],
    ["directory left out", { cwd: undefined }],
  ])("with other %s cancels the approval and raises an alert", async (_what, changed) => {
    const { agent, call, id } = await approvedAction();
    expect(await outcomeOf(claimAction(agent, id, { ...call, ...changed }))).toBe("conflict");
    expect(await outcomeOf(claimAction(agent, id, call))).toBe("conflict");
    expect(await stateOf(id)).toBe("cancelled");
    expect(await alertsFor(id)).toHaveLength(1);
  });

  it("is too late after a minute, or after the agent withdrew", async () => {
    const [late, withdrawn] = [await approvedAction(), await approvedAction()];
    await age(late.id, 60);
    await cancelAction(withdrawn.agent, withdrawn.id);
    for (const { agent, id, call } of [late, withdrawn])
      await expect(claimAction(agent, id, call)).rejects.toThrow("nothing ran");
    expect([await stateOf(late.id), await stateOf(withdrawn.id)]).toEqual(["expired", "cancelled"]);
  });

  it("does not outlast a new deny rule", async () => {
    const { agent, call, id } = await approvedAction(shell("rm -r archive"));
    await setPolicy('deny: ["rm -r archive*"]');
    await expect(claimAction(agent, id, call)).rejects.toThrow("now forbids");
    await setPolicy("mode: smart");
  });

  it("does not outlast a freeze, which also blocks reads until a lead lifts it", async () => {
    const [approved, waiting, lead] = [
      await approvedAction(),
      await heldAction(),
      await newActor("security"),
    ];
    expect(await outcomeOf(freeze(approved.person, {}))).toBe("forbidden");
    await proposeAction(approved.agent, shell("ls"), "answer-lost");
    await freeze(lead, { reason: "Incident" });
    expect(await outcomeOf(proposeAction(approved.agent, shell("ls"), "answer-lost"))).toBe("conflict");
    expect([await stateOf(approved.id), await stateOf(waiting.id)]).toEqual(["cancelled", "cancelled"]);
    expect(await proposeAction(approved.agent, shell("ls"))).toMatchObject({
      state: "blocked",
      findings: [{ rule: "freeze" }],
    });
    expect(await outcomeOf(liftFreeze(approved.person))).toBe("forbidden");
    await liftFreeze(lead);
    expect(await outcomeOf(claimAction(approved.agent, approved.id, approved.call))).toBe("conflict");
    expect((await proposeAction(approved.agent, shell("ls"))).state).toBe("released");
  });
});

describe("the outcome", () => {
  it("is unknown after an hour of silence, and a late one still settles it", async () => {
    const { agent, call, id } = await approvedAction();
    await claimAction(agent, id, call);
    await age(id, 3600);
    expect((await settleAction(agent, id, { status: "error" })).state).toBe("failed");
    expect(await outcomeOf(settleAction(agent, id, { status: "error" }))).toBe("ok");
    expect(await outcomeOf(settleAction(agent, id, { status: "ok" }))).toBe("conflict");
    expect(await eventsOf(id)).toEqual(["proposed", "approved", "claimed", "lost", "failed"]);
  });

  it("raises an alert for other arguments, but not for type coercion", async () => {
    const agent = await newActor("agent");
    const call = tool("terminal", { command: "make", timeout: "30", workdir: null });
    const [coerced, changed] = [await proposeAction(agent, call), await proposeAction(agent, call)];
    await settleAction(agent, coerced.id, { status: "ok", args: { command: "make", timeout: 30 } });
    await settleAction(agent, changed.id, { status: "ok", args: { command: "make install", timeout: 30 } });
    expect(await alertsFor(coerced.id)).toEqual([]);

    const [alert] = await alertsFor(changed.id);
    expect(await outcomeOf(acknowledgeAlert(await newActor("auditor"), alert!.id))).toBe("forbidden");
    await acknowledgeAlert(await newActor("security"), alert!.id);
    expect(await alertsFor(changed.id)).toEqual([]);
  });

  it("cannot make a held action done, and raises an alert", async () => {
    const { agent, id } = await heldAction();
    expect(await outcomeOf(settleAction(agent, id, { status: "ok" }))).toBe("conflict");
    expect((await readReceipt(OPERATOR, id)).card).toMatchObject({
      state: "held",
      discrepancy: expect.stringContaining("may have run"),
    });
    expect(await alertsFor(id)).toHaveLength(1);
  });
});

describe("secrets", () => {
  it("secret-shown: typed text is stored nowhere, though the result repeats it", async () => {
    const agent = await newActor("agent");
    const { id } = await proposeAction(agent, tool("browser_type", { ref: "e4", text: "example-only-pass" }));
    await outcomeOf(settleAction(agent, id, { status: "ok", result: '{"typed": "example-only-pass"}' }));
    expect(await everythingStored()).not.toContain("example-only-pass");
  });

  it("can be revealed to an approver while the action waits, on the record, and are then dropped", async () => {
    const command = "CRM_TOKEN=example-only-token rm -r exports";
    const { person, action, id } = await heldAction(shell(command));
    expect(JSON.stringify(action) + (await everythingStored())).not.toContain("example-only-token");
    expect(await outcomeOf(revealArguments(await newActor("auditor"), id))).toBe("forbidden");
    expect(await revealArguments(person, id)).toEqual([{ name: "command", value: command }]);
    await decide(person, id, "reject");
    expect(await outcomeOf(revealArguments(person, id))).toBe("conflict");
    expect((await readReceipt(person, id)).steps.map(({ type }) => type)).toContain("action.revealed");
  });
});
