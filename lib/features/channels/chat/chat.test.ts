import { randomUUID } from "node:crypto";
import { afterAll, afterEach, beforeAll, beforeEach, expect, it, vi } from "vitest";
import { CHATS_ROUTES } from "@/app/api/v1/routes/chats";
import { wireAction } from "@/lib/actions/wire";
import { OPERATOR } from "@/lib/services/auth/actor";
import { db, transaction } from "@/lib/services/db/client";
import { setConnectors, startBrokerage } from "@/test/brokerage";
import { shell, tool } from "@/test/calls";
import { eventsOf, newActor, outcomeOf, setPolicy, stateOf, withGate } from "@/test/gate";
import { newHost } from "@/test/host";
import { flushOutbox } from "@/test/outbox";
import { paged, pagerChannel, unread } from "@/test/stand-ins/pager";
import { issuePairingCode } from "../../devices/code";
import { pairDevice } from "../../devices/pair";
import { claimAction } from "../../gate/claim";
import { proposeAction } from "../../gate/propose";
import { settleAction } from "../../gate/settle";
import { describeLink, joinByLink } from "../../people/join";
import { setPassword } from "../../people/set-password";
import { createToken } from "../../tokens/create";
import { relabel } from "../../undo/relabel";
import { CHANNELS_JOBS } from "../jobs";
import { listChannels } from "../list";
import { createLinkCode, isCodeWaiting } from "./link";

// The one line that adds a channel.
vi.mock("../all", async (all) => ({
  ...(await all<object>()),
  pagerChannel: (await import("@/test/stand-ins/pager")).pagerChannel,
}));

withGate();
let crm, agent, broker, pager;

const last = (to = pager) => paged.findLast((page) => page.to === to)!;
const tapOn = (page, title) => ({ buttonId: page.buttons.find((button) => button.title === title).id });
const priceCut = (price) => tool("mcp__crm__set_price", { listing: "L-204", price });

async function write(message, from = pager) {
  unread.push({ id: randomUUID(), from, at: new Date(), ...message });
  await CHANNELS_JOBS.find(({ doing }) => doing === "Reading pages")!.work();
}

async function linked() {
  const [actor, from] = [await newActor("approver"), randomUUID()];
  const { code } = await CHATS_ROUTES.find(({ path }) => path === "/me/channels/pager")!.handle({ actor });
  await write({ text: code }, from);
  return [actor, from];
}

async function hold(call = shell("rm -r build")) {
  const { id } = await proposeAction(agent, call);
  await flushOutbox();
  return { id, request: last() };
}

beforeAll(async () => {
  crm = await startBrokerage();
  setConnectors(crm.connectors);
  await setPolicy(crm.policy);
});
afterAll(() => crm.stop());
beforeEach(async () => {
  agent = await newActor("agent");
  [broker, pager] = await linked();
});
afterEach(() => db().endpoint.deleteMany());

it("links a new channel, and lists it in Settings", async () => {
  expect(last().text).toContain(`Linked to ${broker.name}`);
  expect(await isCodeWaiting(broker, pagerChannel)).toBe(false);
  const { channels, endpoints } = await listChannels(broker);
  expect(channels).toContainEqual({
    name: "pager",
    label: "Pager",
    linking: pagerChannel.linking,
    missing: null,
  });
  expect(endpoints).toMatchObject([{ channel: "pager", label: `pager ending ${pager.slice(-2)}` }]);
});

it("takes an approval, its undo and a redo", async () => {
  const { id, request } = await hold(priceCut(430_000));
  await write({ text: "yes", replyTo: request.messageId });
  await claimAction(agent, id, priceCut(430_000));
  await crm.request("PATCH", "/listings/L-204", { price: 430_000 });
  await settleAction(agent, id, { status: "ok" });
  await flushOutbox(4);
  await write(tapOn(last(), "Undo"));
  await vi.waitUntil(async () => (await stateOf(id)) === "undone", { timeout: 30_000 });
  await flushOutbox(4);
  await write(tapOn(last(), "Redo"));
  await vi.waitUntil(async () => (await stateOf(id)) === "settled", { timeout: 30_000 });
  expect(await crm.price("L-204")).toBe(430_000);
  await crm.request("PATCH", "/listings/L-204", { price: 450_000 });
});

it("asks for Confirm when the call cannot be undone, and handles a repeated tap once", async () => {
  const { id, request } = await hold();
  for (let repeat = 0; repeat < 2; repeat++) await write({ id: "tap", ...tapOn(request, "Approve") });
  const asked = paged.filter(({ kind, to }) => kind === "confirm" && to === pager);
  expect(asked).toHaveLength(1);
  await write({ text: "yes", replyTo: asked[0].messageId });
  expect(await stateOf(id)).toBe("held");
  await write(tapOn(asked[0], "Confirm"));
  await flushOutbox(4);
  expect(last().summary).toContain(`Approved by ${broker.name}`);
});

it("puts the present undo label to a person whose message shows an earlier one", async () => {
  const { id, request } = await hold();
  const host = await newHost((await createToken(OPERATOR, { role: "agent", name: agent.name })).token);
  await host.report([]);
  const answering = vi
    .waitUntil(async () => (await host.jobs()).length, 20_000)
    .then(() => host.answerNext({ status: "done", files: 1 }));
  await Promise.all([relabel(id), answering]);
  await write(tapOn(request, "Approve"));
  expect([await stateOf(id), last().kind, last().card.undoAsShown.extent]).toEqual([
    "held",
    "confirm",
    "full",
  ]);
  await write(tapOn(last(), "Confirm"));
  expect(await wireAction(id)).toMatchObject({ state: "approved", undoAsShown: { extent: "full" } });
});

it("takes a rejection with its reason, though another chat's question has the same id", async () => {
  const [colleague, theirs] = await linked();
  for (const [person, from] of [
    [broker, pager],
    [colleague, theirs],
  ]) {
    const { id } = await hold(shell(`rm -r ${person.name}`));
    expect(last(theirs).messageId).toBe(last().messageId);
    await write({ text: "no", replyTo: last(from).messageId, reason: "Still needed" }, from);
    await flushOutbox();
    expect(last().card).toMatchObject({ id, state: "rejected", reason: "Still needed" });
    expect(last().summary).toContain(`Rejected by ${person.name}`);
  }
});

it("counts a button only from the person that it was sent to", async () => {
  const [, colleague] = await linked();
  const { id, request } = await hold();
  for (const from of [colleague, "stranger"]) await write(tapOn(request, "Reject"), from);
  expect(last(colleague).text).toContain("not sent to this pager");
  expect([await stateOf(id), last("stranger")]).toEqual(["held", undefined]);
  expect(await eventsOf(id)).toContain("channel.refused");
});

it("keeps only a person's newest code for a channel, also when they ask twice at once", async () => {
  const person = await newActor("approver");
  const pairing = await issuePairingCode(person);
  const other = { ...pagerChannel, name: "other" };
  const forOther = await createLinkCode(person, other);
  const codes = await Promise.all([1, 2, 3].map(() => createLinkCode(person, pagerChannel)));
  for (const { code } of [forOther, ...codes]) await write({ text: code }, code);
  expect(last(forOther.code)).toBeUndefined();
  expect((await listChannels(person)).endpoints).toHaveLength(1);
  expect(await isCodeWaiting(person, other)).toBe(true);
  expect(await outcomeOf(pairDevice({ ...pairing, name: "Phone" }, ""))).toBe("ok");
});

it("sets no password with a typed code, in any spelling", async () => {
  const [link, pairing] = [await createLinkCode(broker, pagerChannel), await issuePairingCode(broker)];
  const hashed = [`pager code ${link.code.replace(/\D/g, "")}`, `pairing ${pairing.code.replace("-", "")}`];
  for (const secret of [link.code, pairing.code, ...hashed]) {
    expect(await describeLink(secret)).toBeUndefined();
    expect(await outcomeOf(joinByLink(secret, { password: "correct horse battery" }))).toBe("expired");
  }
});

it("does not take a code that a new password ended for one that linked", async () => {
  const [person, from] = [await newActor("approver"), randomUUID()];
  const { code } = await createLinkCode(person, pagerChannel);
  await transaction((tx) => setPassword(tx, person.id, "another hash"));
  await write({ text: code }, from);
  expect(last(from)).toBeUndefined();
  expect(await isCodeWaiting(person, pagerChannel)).toBe(true);
});
