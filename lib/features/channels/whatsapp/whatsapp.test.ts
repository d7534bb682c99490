import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { TEMPLATES } from "@/lib/core/whatsapp/templates";
import type { Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { setConnectors, startBrokerage, type Brokerage } from "@/test/brokerage";
import { shell, tool } from "@/test/calls";
import * as gate from "@/test/gate";
import { flushOutbox } from "@/test/outbox";
import {
  APPROVED_TEMPLATES,
  signed,
  startMeta,
  tapOn,
  webhookOf,
  words,
  type Meta,
} from "@/test/stand-ins/whatsapp";
import { claimAction } from "../../gate/claim";
import { decideAction } from "../../gate/decide";
import { proposeAction } from "../../gate/propose";
import { settleAction } from "../../gate/settle";
import { createLinkCode } from "../chat/link";
import { listChannels } from "../list";
import { receiveWebhook } from "./receive";
import { whatsappChannel } from "./send";

const { newActor, outcomeOf, stateOf } = gate;
gate.withGate();
let meta: Meta;
let crm: Brokerage;
let agent: Actor;
let broker: Actor;
let phone: string;
let numbers = 15550100000;

const newNumber = () => String(++numbers);
const last = (number = phone) => meta.shownTo(number).at(-1)!;
const receive = async (init: RequestInit) =>
  (await receiveWebhook(new Request("http://127.0.0.1/", init))).replied;
const write = (message: object, from = phone, ago = 0) => receive(signed(meta.written(from, message, ago)));
const priceCut = (price = 430_000) => tool("mcp__crm__set_price", { listing: "L-204", price });
const ownEndpoints = async (person = broker) => (await listChannels(person)).endpoints;
const failed = (id: string, code: number) =>
  receive(signed(webhookOf({ statuses: [{ id, status: "failed", errors: [{ code }] }] })));

async function linked() {
  const [person, number] = [await newActor("approver"), newNumber()];
  await write(words((await createLinkCode(person, whatsappChannel)).code), number);
  return [person, number] as const;
}

async function hold(call: object = shell("rm -r build")) {
  const { id } = await proposeAction(agent, call);
  await flushOutbox();
  return { id, request: last() };
}

beforeAll(async () => {
  [meta, crm] = [await startMeta(), await startBrokerage()];
  Object.assign(process.env, meta.env);
  setConnectors(crm.connectors);
  await gate.setPolicy(crm.policy);
});
afterAll(() => Promise.all([meta.stop(), crm.stop()]));
beforeEach(async () => {
  agent = await newActor("agent");
  [broker, phone] = await linked();
});
afterEach(() => db().endpoint.deleteMany());

describe("linking", () => {
  it("takes a code once and in time, and stores neither it nor the number", async () => {
    const [person, first, second] = [await newActor("approver"), newNumber(), newNumber()];
    const old = await createLinkCode(person, whatsappChannel);
    await db().oneTimeCode.updateMany({ data: { expiresAt: new Date(0) } });
    await write(words(old.code), second);
    const { code } = await createLinkCode(person, whatsappChannel);
    expect(await gate.everythingStored()).not.toMatch(
      new RegExp(`${code.slice(3).replaceAll("-", "-?")}|${phone}`),
    );
    await write(words(`here: ${code.toLowerCase()} `), first);
    await write(words(code), second);
    expect(last(first).text).toContain(`Linked to ${person.name}`);
    expect(meta.shownTo(second)).toEqual([]);
    expect(await outcomeOf(createLinkCode(agent, whatsappChannel))).toBe("forbidden");
    expect(await outcomeOf(createLinkCode({ ...person, channel: "device" } as Actor, whatsappChannel))).toBe(
      "forbidden",
    );
  });

  it("stops a sender who guesses", async () => {
    const [person, guesser] = [await newActor("approver"), newNumber()];
    const { code } = await createLinkCode(person, whatsappChannel);
    for (let guess = 0; guess < 8; guess++) await write(words(`CS-0000-0000-000${guess}`), guesser);
    await write(words(code), guesser);
    expect(await ownEndpoints(person)).toEqual([]);
  });

  it("knows a person by user id alone, and not a number that has changed hands", async () => {
    const { id, request } = await hold();
    await write({ ...tapOn(request, "Reject"), from_user_id: "US.other" });
    expect(await stateOf(id)).toBe("held");
    await write({ ...tapOn(request, "Reject"), from: undefined });
    expect(await stateOf(id)).toBe("rejected");
    await flushOutbox();
    expect(last()).toBe(request);
    expect(last(`US.${phone}`).text).toContain(`Rejected by ${broker.name}`);
  });
});

describe("a request", () => {
  it("uses the templates that the manual gives", () => {
    const ours = Object.entries(TEMPLATES).map(([name, rest]) => ({ name: `countersign_${name}`, ...rest }));
    expect(APPROVED_TEMPLATES).toEqual(ours);
  });

  it("needs Confirm when it cannot be undone, which no word or edited button stands for", async () => {
    const { id, request } = await hold();
    expect(request.text).toMatch(
      /Cannot be undone\nDeadline: .+\nFingerprint: \w{3}-\w{3}[^]*```rm -r build```/,
    );
    expect(request.buttons.Approve).toContain(await gate.nonceOf(broker, id));
    const edited = { Confirm: request.buttons.Approve!.replace("approve", "confirm") };
    await write(tapOn({ ...request, buttons: edited }, "Confirm"));
    await write(tapOn(request, "Approve"));
    await write(words("yes", request));
    const confirmation = last();
    await write(words("yes", confirmation));
    expect(await stateOf(id)).toBe("held");
    await write(tapOn(confirmation, "Confirm"));
    const event = await db().auditEvent.findFirst({ where: { actionId: id, type: "action.approved" } });
    expect(JSON.stringify(event, (_, value) => (typeof value === "bigint" ? 0 : value))).toContain(
      "whatsapp",
    );
  });

  it.each([
    ["is long", `echo ${"a ".repeat(600)}; rm -r build`, false],
    ["has a backtick", "rm -r `cat list`", false],
    ["has two lines, in a template", "cd out\nrm -r build", true],
  ])("gets a link in place of Approve when it %s", async (_, command, isClosed) => {
    if (isClosed) meta.closeWindow(phone);
    const { id, request } = await hold(shell(command));
    expect(Object.keys(request.buttons)).toEqual(["Reject"]);
    expect(request.text).toContain(`/actions/${id}`);
    await write(words("approve", request));
    expect(last().text).toContain("A word cannot approve this");
    await write(words("No", request));
    expect(await stateOf(id)).toBe("rejected");
  });

  it("says where a file is written", async () => {
    const call = tool("write_file", { path: "authorized_keys", content: "x" });
    const { request } = await hold({ ...call, cwd: "/root/.ssh", backend: "ssh" });
    expect(request.text.replaceAll("\u200B", "")).toContain("In ```/root/.ssh```\nOn ```ssh```");
  });

  it("is approved in one tap when it can be undone, and its Undo works once", async () => {
    meta.closeWindow(phone);
    const { id, request } = await hold(priceCut());
    await write(tapOn(request, "Approve"));
    await claimAction(agent, id, priceCut());
    await crm.request("PATCH", "/listings/L-204", { price: 430_000 });
    await settleAction(agent, id, { status: "ok" });
    await flushOutbox(4);
    const outcome = last();
    expect(outcome.text).toContain(`Approved by ${broker.name}. Done`);

    await write(tapOn(outcome, "Undo"), phone, 600);
    expect(last().text).toContain("arrived late");
    // Someone else's change stops the undo, which leaves the action open to another attempt.
    await crm.request("PATCH", "/listings/L-204", { price: 440_000 });
    const tap = signed(meta.written(phone, tapOn(outcome, "Undo")));
    await receive(tap);
    await vi.waitUntil(async () => (await stateOf(id)) !== "reversing", { timeout: 30_000 });
    await receive(tap);
    await write(tapOn(outcome, "Undo"));
    expect(await db().undo.count({ where: { actionId: id } })).toBe(1);
  });

  it.each([false, true])("is folded into a burst (window closed: %s)", async (isClosed) => {
    if (isClosed) meta.closeWindow(phone);
    for (let count = 0; count < 6; count++) await proposeAction(agent, shell(`rm -r out${count}`));
    await flushOutbox();
    expect(last().text).toMatch(/6 actions wait[^]*And 2 more/);
  });
});

describe("who decides", () => {
  it("is not the client who chats with the agent, who hears nothing", async () => {
    const client = newNumber();
    const { id, request } = await hold(priceCut(400_000));
    for (const message of [words("yes"), words("yes", request), tapOn(request, "Approve")])
      await write(message, client);
    expect([await stateOf(id), meta.shownTo(client)]).toEqual(["held", []]);
    expect(await gate.eventsOf(id)).toContain("whatsapp.refused");
  });

  it("is not a colleague with a forwarded button, a loose word, or a deactivated person", async () => {
    const [, colleague] = await linked();
    const { id, request } = await hold(priceCut(400_000));
    await write(tapOn(request, "Approve"), colleague);
    expect(last(colleague).text).toContain("not sent to this number");
    await write(words("yes", request), colleague);
    await write({ ...tapOn(request, "Approve"), context: { forwarded: true } });
    await write(words("yes"));
    expect(last().text).toContain("as a reply to one request");
    await db().person.update({ where: { id: broker.id! }, data: { active: false } });
    await write(tapOn(request, "Approve"));
    expect(await stateOf(id)).toBe("held");
  });

  it("is whoever comes first when two channels answer at once, and the other is told", async () => {
    const other = await newActor("approver");
    const { id, request } = await hold();
    const nonce = await gate.nonceOf(other, id);
    await Promise.all([
      write(tapOn(request, "Reject")),
      outcomeOf(decideAction(other, id, { decision: "approve", nonce })),
    ]);
    const events = await gate.eventsOf(id);
    expect(events.filter((type) => ["approved", "rejected"].includes(type))).toHaveLength(1);
    expect(events).toContain("decision_refused");
    await write(tapOn(request, "Approve"));
    expect(last().text).toContain(`${events.includes("approved") ? other.name : broker.name} already`);
  });

  it("is nobody after the deadline", async () => {
    const { id, request } = await hold(priceCut(400_000));
    await gate.age(id, 400);
    await write(tapOn(request, "Approve"));
    expect([await stateOf(id), last().text]).toEqual(["expired", expect.stringContaining("expired")]);
  });
});

describe("faults", () => {
  it("decides nothing on a bad webhook, and handles a repeated one once", async () => {
    const { id, request } = await hold();
    const body = meta.written(phone, tapOn(request, "Reject"));
    expect(await outcomeOf(receive({ method: "POST", body }))).toBe("unauthenticated");
    expect(await outcomeOf(receive({ ...signed(body), body: `${body} ` }))).toBe("unauthenticated");
    expect(await outcomeOf(receive(signed("{")))).toBe("invalid");
    expect(await outcomeOf(receive(signed(body.padEnd(4_000_000))))).toBe("too_large");
    await receive(signed(body.replace(meta.env.WHATSAPP_PHONE_ID, "2")));
    await write({ ...tapOn(request, "Reject"), type: "sticker" });
    expect(await stateOf(id)).toBe("held");
    const spaced = signed(`\uFEFF${JSON.stringify(JSON.parse(body), null, 2).replaceAll("\n", "\r\n")}`);
    await Promise.all([receive(spaced), receive(spaced)]);
    expect([await stateOf(id), last()]).toEqual(["rejected", request]);
  });

  it("goes by a message's own time for the window", async () => {
    await db().endpoint.updateMany({ data: { heardAt: null } });
    await write(words("hello"), phone, 25 * 3600);
    expect((await hold()).request.type).toBe("template");
  });

  it("sends a template, once, when Meta says later that the window had closed", async () => {
    const { request } = await hold();
    for (let repeat = 0; repeat < 2; repeat++) {
      await failed(request.id, 131047);
      await flushOutbox(2);
    }
    expect(meta.shownTo(phone).map(({ type }) => type)).toEqual(["text", "interactive", "template"]);
  });

  it("retries an outage, and shows the cause of what cannot be mended by waiting", async () => {
    meta.errors.push(131016);
    await hold();
    expect((await ownEndpoints())[0]!.failure).toContain("unavailable");
    await flushOutbox(2);
    await failed(last().id, 131026);
    expect((await ownEndpoints())[0]!.failure).toContain("cannot receive");
    meta.errors.push(131042);
    await hold(shell("rm -r dist"));
    expect((await ownEndpoints())[0]!.failure).toContain("add or check its payment method");
    vi.stubEnv("WHATSAPP_TOKEN", "expired");
    const { id } = await hold(shell("rm -r out"));
    vi.unstubAllEnvs();
    expect((await ownEndpoints())[0]!.failure).toContain("WHATSAPP_TOKEN is wrong");
    expect(await gate.eventsOf(id)).toContain("channel.undelivered");
  });
});
