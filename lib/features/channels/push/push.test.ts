import { afterAll, beforeAll, beforeEach, expect, it, vi } from "vitest";
import { db } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { decide, everythingStored, heldAction, newActor, outcomeOf, withGate } from "@/test/gate";
import { flushOutbox } from "@/test/outbox";
import { startPushService, type PushService } from "@/test/stand-ins/push-service";
import { proposeAction } from "../../gate/propose";
import { readReceipt } from "../../history/receipt";
import type { Message } from "../channel";
import { pushChannel } from "./send";
import { listedPushOrigins } from "./settings";
import { readPushStanding, subscribeBrowser, unsubscribeBrowser } from "./subscriptions";
import { vapidPublicKey } from "./vapid";

withGate();

let service: PushService;
beforeAll(async () => void (service = await startPushService()));
afterAll(() => service.stop());
beforeEach(async () => {
  vi.stubEnv("COUNTERSIGN_PUSH_ORIGINS", service.origin);
  Object.assign(service, { received: [], requests: 0, fault: undefined });
  await db().endpoint.deleteMany();
});

async function subscribed(serverKey = vapidPublicKey()) {
  const [person, address] = [await newActor("approver"), service.subscribe(serverKey)];
  const endpointId = await subscribeBrowser(person, address, "Firefox/140");
  const send = (message: object) =>
    pushChannel.send(
      { endpointId, address, heardSecondsAgo: null },
      { id: "1", link: "http://127.0.0.1:7411/", at: new Date(), ...message } as Message,
      AbortSignal.timeout(10_000),
    );
  return { person, address, endpointId, send };
}

it("sends a request with no nonce, then quietly says who decided", async () => {
  const { person, address } = await subscribed();
  const { id, person: other } = await heldAction();
  const { card } = await readReceipt(person, id);
  const secondsLeft = (Date.parse(card.expiresAt!) - Date.now()) / 1000;
  await flushOutbox();
  await decide(other, id, "reject");
  await flushOutbox();

  const [request, update] = service.received;
  const about = { title: card.headline, url: `http://127.0.0.1:7411/actions/${id}`, tag: id };
  const body = `Cannot be undone · Fingerprint ${card.fingerprint}\nFrom ${card.agent}`;
  expect(request.notice).toEqual({ ...about, body, quiet: false });
  expect(request.headers.urgency).toBe("high");
  expect(Number(request.headers.ttl)).toBeLessThanOrEqual(secondsLeft);
  expect(Number(request.headers.ttl)).toBeGreaterThan(secondsLeft - 60);
  expect(update.notice).toEqual({
    ...about,
    body: `Rejected by ${other.name}, so nothing ran.`,
    quiet: true,
  });
  expect(update.headers.topic).toBe(request.headers.topic);
  expect(await everythingStored()).not.toContain(address.endpoint);
});

it("sends a burst as one notice that opens the Inbox", async () => {
  await subscribed();
  const agent = await newActor("agent");
  for (const folder of "abcde") await proposeAction(agent, shell(`rm -r ${folder}`));
  await flushOutbox();
  expect(service.received.map(({ notice }) => notice)).toMatchObject([
    {
      title: "5 actions are waiting for you",
      body: expect.stringMatching(/and 2 more$/),
      url: "http://127.0.0.1:7411/",
    },
  ]);
});

it("keeps the longest text within the limit", async () => {
  const { send } = await subscribed();
  const long = "😀".repeat(5000);
  const findings = [
    { rule: "deny", reason: long, path: long, line: 1, excerpt: { before: [], cited: [long], after: [] } },
  ];
  const card = { id: "1", headline: long, agent: long, findings, expiresAt: new Date().toISOString() };
  for (const kind of ["request", "update", "burst"])
    expect(await send({ kind, card, cards: Array(200).fill(card), summary: long })).toEqual({
      status: "sent",
    });
});

it.each([
  [404, {}, { status: "gone" }],
  [410, {}, { status: "gone" }],
  [413, {}, { status: "failed" }],
  [429, { "retry-after": "42" }, { status: "retry", afterSeconds: 42 }],
  [429, { "retry-after": "Fri, 01 Jan 2100 00:00:00 GMT" }, { status: "retry", afterSeconds: 3600 }],
  [503, { "retry-after": "soon" }, { status: "retry", afterSeconds: undefined }],
  [307, { location: "/elsewhere" }, { status: "failed" }],
])("takes HTTP %i %o as %o", async (status, headers, sending) => {
  const { send } = await subscribed();
  service.fault = { status, headers };
  expect(await send({ kind: "test" })).toMatchObject(sending);
  expect(service.requests).toBe(1);
});

it("is refused for a subscription made with another key", async () => {
  const { send } = await subscribed(service.subscribe("").keys.p256dh);
  expect(await send({ kind: "test" })).toMatchObject({
    status: "failed",
    cause: expect.stringContaining("403"),
  });
});

it("neither takes nor calls an origin that is not listed", async () => {
  const { person, address, send } = await subscribed();
  vi.stubEnv("COUNTERSIGN_PUSH_ORIGINS", "");
  await expect(subscribeBrowser(person, address, "")).rejects.toThrow("COUNTERSIGN_PUSH_ORIGINS");
  expect(await send({ kind: "test" })).toMatchObject({ status: "failed" });
  expect(service.requests).toBe(0);
  vi.stubEnv("COUNTERSIGN_PUSH_ORIGINS", `${service.origin}/path`);
  expect(listedPushOrigins).toThrow("no path");
});

it("refuses a broken subscription, and someone who cannot decide", async () => {
  const { person, address } = await subscribed();
  const offCurve = Buffer.alloc(65, 4).toString("base64url");
  const badKeys = [{ p256dh: offCurve }, { auth: "short" }].map((bad) => ({
    ...address,
    keys: { ...address.keys, ...bad },
  }));
  for (const input of [null, { ...address, endpoint: "nowhere" }, ...badKeys])
    expect(await outcomeOf(subscribeBrowser(person, input, ""))).toBe("invalid");
  expect(await outcomeOf(subscribeBrowser(await newActor("auditor"), address, ""))).toBe("forbidden");
});

it("knows whose a browser is, and stops when it signs out", async () => {
  const { person, address, endpointId } = await subscribed();
  expect(await readPushStanding(person, address.endpoint)).toMatchObject({ endpointId });
  expect(await readPushStanding(await newActor("admin"), address.endpoint)).toMatchObject({
    endpointId: null,
  });
  await unsubscribeBrowser(person, address.endpoint);
  await heldAction();
  await flushOutbox();
  expect(service.requests).toBe(0);
});
