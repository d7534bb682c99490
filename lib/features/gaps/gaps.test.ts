import { createHmac, randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { OPERATOR, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { age, decide, everythingStored, heldAction, newActor, outcomeOf, withGate } from "@/test/gate";
import { listAlerts } from "../alerts/list";
import { claimAction } from "../gate/claim";
import { proposeAction } from "../gate/propose";
import { sweep } from "../gate/sweep";
import { receivePluginEvent, receiveWebhook } from "../hermes-events/receive";
import { revealWebhookSecret } from "../hermes-events/webhook-secret";
import { listEvents } from "../history/events";
import { listHistory } from "../history/list";
import { readUnattended } from "../history/unattended";
import { revokeToken } from "../tokens/revoke";
import { findGaps } from "./jobs";
import { GRACE_SECONDS } from "./undecided";

withGate();

const RECORDED = "../shared/hermes/recorded/webhooks.jsonl";

function hook(hook_event_name: string, extra: object, command = "rm -r build") {
  const call = hook_event_name === "post_tool_call" && { tool_name: "terminal", tool_input: { command } };
  return { hook_event_name, delivery_id: randomUUID(), session_id: "s1", extra, ...call };
}

const ran = (tool_call_id: string, command?: string) =>
  hook("post_tool_call", { tool_call_id, status: "ok" }, command);

async function webhookOf(agent: Actor, replace = false) {
  const { environment } = await revealWebhookSecret(OPERATOR, { agent: agent.name, replace });
  return (payload: object | string, sent?: string) => {
    const body = typeof payload === "string" ? payload : JSON.stringify(payload);
    const signature = createHmac("sha256", environment.split("=")[1]!).update(body).digest("hex");
    return receiveWebhook(agent.id!, Buffer.from(sent ?? body), `sha256=${signature}`);
  };
}

/** Two replicas look at once, after the time allowed for delay. */
async function afterGrace() {
  await db()
    .$executeRaw`UPDATE "ReportedCall" SET "receivedAt" = "receivedAt" - make_interval(secs => ${GRACE_SECONDS}::float8)`;
  await Promise.all([findGaps(), findGaps()]);
}

const events = async ({ name }: Actor, type: string) =>
  (await listEvents(OPERATOR, { agent: name, type })).items;
const gapTypes = async (agent: Actor) => (await events(agent, "gaps")).map(({ type }) => type).sort();
const alerts = async ({ name }: Actor) =>
  (await listAlerts(OPERATOR)).filter(({ message }) => new RegExp(`${name}\\b`).test(message));

describe("the audit gaps that users of other tools reported", () => {
  it("records Hermes's smart approval as a model's, never a person's, and once for both routes", async () => {
    const agent = await newActor("agent");
    const smart = () => hook("post_approval_response", { choice: "smart_approve", decided_by: "aux_llm" });
    await receivePluginEvent(agent, smart());
    await (
      await webhookOf(agent)
    )(smart());
    expect(await events(agent, "hermes")).toMatchObject([
      {
        type: "hermes.model_approved",
        actorKind: "agent",
        summary: expect.stringMatching(/^A model approved/),
      },
    ]);
    expect((await readUnattended(OPERATOR)).approvedByHermesModel).toBe(1);
    await receivePluginEvent(agent, smart());
    expect(await events(agent, "hermes.model_approved")).toHaveLength(2);
  });

  it("records and alerts a tool that ran with no request before it", async () => {
    const agent = await newActor("agent");
    await proposeAction(agent, shell("ls"));
    await receivePluginEvent(agent, ran("c1", "PGPASSWORD=example-only-pass psql -c 'DROP TABLE leads'"));
    await (
      await webhookOf(agent)
    )(ran("c1"));
    await afterGrace();
    expect(await events(agent, "gaps")).toMatchObject([
      {
        type: "gap.ran_undecided",
        details: { source: "plugin", call: expect.stringContaining("DROP TABLE") },
      },
    ]);
    expect(await alerts(agent)).toMatchObject([{ message: expect.stringContaining("without a decision") }]);
    expect(await everythingStored()).not.toContain("example-only-pass");
  });

  it("calls an approval that was claimed and never reported on unknown, not done", async () => {
    const { agent, person, call, id } = await heldAction();
    await decide(person, id, "approve");
    await claimAction(agent, id, call);
    const routine = await proposeAction(agent, shell("ls"));
    for (const each of [id, routine.id]) await age(each, 3601);
    await sweep();
    await afterGrace();
    await afterGrace();
    expect((await listHistory(person, { person: person.id })).items).toMatchObject([
      { state: "unknown", decision: "approved", endedAt: null },
    ]);
    expect(await events(agent, "gaps")).toMatchObject([{ type: "gap.no_outcome", actionId: id }]);
    expect(await alerts(agent)).toMatchObject([{ occurrences: 1, actionId: id }]);
  });
});

describe("webhooks", () => {
  it("finds no gap where the action comes before or after its webhook, or the call never ran", async () => {
    const agent = await newActor("agent");
    const send = await webhookOf(agent);
    await proposeAction(agent, shell("ls", { session: "s1", callId: "before" }));
    await send(ran("before"));
    await send(ran("after"));
    await send(hook("post_tool_call", { tool_call_id: "refused", status: "blocked" }));
    await findGaps();
    await proposeAction(agent, shell("ls", { session: "s1", callId: "after" }));
    await afterGrace();
    expect(await gapTypes(agent)).toEqual([]);
    expect(await db().reportedCall.count()).toBe(0);
  });

  it("names the action of a call that ran though it was rejected", async () => {
    const { agent, person, id } = await heldAction(shell("rm -r build", { session: "s1", callId: "c1" }));
    await decide(person, id, "reject");
    await (
      await webhookOf(agent)
    )(ran("c1"));
    await afterGrace();
    expect(await events(agent, "gaps")).toMatchObject([{ type: "gap.ran_undecided", actionId: id }]);
  });

  it("tells a silent gate from an idle one, alerts once, and records its return", async () => {
    const agent = await newActor("agent");
    const send = await webhookOf(agent);
    await age((await proposeAction(agent, shell("ls"))).id, 1800);
    await send(hook("on_session_start", {}));
    await afterGrace();
    expect(await gapTypes(agent)).toEqual([]);

    for (const id of ["a", "b", "c"]) await send(ran(id));
    await afterGrace();
    expect(await gapTypes(agent)).toEqual(["gap.gate_silent", ...Array(3).fill("gap.ran_undecided")]);
    expect((await alerts(agent)).map(({ occurrences }) => occurrences).sort()).toEqual([1, 3]);

    await proposeAction(agent, shell("ls"));
    await afterGrace();
    expect(await events(agent, "gap.gate_resumed")).toHaveLength(1);
  });

  it("takes only bytes signed with the agent's present secret, and each delivery once", async () => {
    const [agent, other] = [await newActor("agent"), await newActor("agent")];
    const send = await webhookOf(agent);
    const body = JSON.stringify(hook("on_session_start", {}));
    expect(await outcomeOf(send(body, `${body} `))).toBe("unauthenticated");
    expect(await outcomeOf(receiveWebhook(agent.id!, Buffer.from(body), null))).toBe("unauthenticated");
    expect(await outcomeOf(send("{"))).toBe("invalid");
    await expect(send({ hook_event_name: "on_session_start" })).rejects.toThrow("delivery_id");
    const answers = await Promise.all([send(body), send(body)]);
    expect(answers.filter(({ duplicate }) => duplicate)).toHaveLength(1);

    const secretOf = async ({ name }: Actor) =>
      (await revealWebhookSecret(OPERATOR, { agent: name })).environment;
    expect(await secretOf(other)).not.toBe(await secretOf(agent));
    const sendAnew = await webhookOf(agent, true);
    expect([await outcomeOf(send(body)), await outcomeOf(sendAnew(body))]).toEqual(["unauthenticated", "ok"]);
    await revokeToken(OPERATOR, (await db().token.findFirstOrThrow({ where: { agentId: agent.id } })).id);
    expect(await outcomeOf(sendAnew(body))).toBe("unauthenticated");
  });

  it("shows the secret to a security lead only, on the record, and never stores it", async () => {
    const [agent, lead] = [await newActor("agent"), await newActor("security")];
    for (const actor of [agent, await newActor("auditor"), await newActor("approver")])
      expect(await outcomeOf(revealWebhookSecret(actor, { agent: agent.name }))).toBe("forbidden");
    const { environment, config } = await revealWebhookSecret(lead, { agent: agent.name });
    const [name, secret] = environment.split("=");
    expect(parse(config).hooks.outbound).toMatchObject([
      { secret_env: name, url: expect.stringContaining(agent.id!) },
    ]);
    expect((await listEvents(lead, { person: lead.id })).items).toMatchObject([
      { type: "hermes.secret_revealed" },
    ]);
    expect(await everythingStored()).not.toContain(secret);
  });

  it.skipIf(!existsSync(RECORDED))(`reads a real session's deliveries (needs ${RECORDED})`, async () => {
    const agent = await newActor("agent");
    const send = await webhookOf(agent);
    const bodies: string[] = readFileSync(RECORDED, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).body);
    for (const body of bodies) await send(body);
    const distinct = new Map(bodies.map((body) => [JSON.parse(body).delivery_id, JSON.parse(body)]));
    expect(distinct.size).toBeLessThan(bodies.length);
    const recorded = await events(agent, "hermes");
    expect(recorded.map(({ details }) => details.source)).toEqual(Array(distinct.size).fill("webhook"));

    for (const { hook_event_name, tool_name, tool_input, session_id, extra } of distinct.values()) {
      if (hook_event_name !== "post_tool_call") continue;
      await proposeAction(agent, {
        tool: tool_name,
        args: tool_input,
        session: session_id,
        callId: extra.tool_call_id,
        willStage: true,
        context: "cron",
      });
    }
    await db().action.updateMany({ where: { agentId: agent.id! }, data: { state: "settled" } });
    await afterGrace();
    expect(await gapTypes(agent)).toEqual([]);
    expect(await everythingStored()).not.toContain("What is the state of the project?");
  });
});
