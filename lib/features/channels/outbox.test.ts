import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import type { Role } from "@/lib/core/people/roles";
import { OPERATOR } from "@/lib/services/auth/actor";
import { db, transaction } from "@/lib/services/db/client";
import { shell, tool } from "@/test/calls";
import {
  decide,
  eventsOf,
  everythingStored,
  newActor,
  nonceOf,
  outcomeOf,
  setPolicy,
  stateOf,
  withGate,
} from "@/test/gate";
import { flushOutbox } from "@/test/outbox";
import { claimAction } from "../gate/claim";
import { decideAction } from "../gate/decide";
import { proposeAction } from "../gate/propose";
import { listApprovals } from "../gate/read";
import { settleAction } from "../gate/settle";
import { readInbox } from "../inbox/read";
import { joinByLink } from "../people/join";
import { issuePasswordLink } from "../people/links";
import type { Message } from "./channel";
import { deliverDue } from "./deliver";
import { addEndpoint, removeEndpoint } from "./endpoints";
import { listChannels } from "./list";
import { pushChannel } from "./push/send";
import { registerWebhooks } from "./webhook/settings";

withGate();

const SECRET = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;
let answer: number | "never";
let hooks: { id: unknown; type: string; data: { url: string; action: object } }[];
const receiver = createServer(async (request, response) => {
  const verified = new Webhook(SECRET).verify(await text(request), request.headers as Record<string, string>);
  hooks.push({ id: request.headers["webhook-id"], ...(verified as Omit<(typeof hooks)[0], "id">) });
  if (answer !== "never") response.writeHead(answer).end();
});
let told: { to: string; message: Message }[];

beforeAll(async () => {
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  process.env.COUNTERSIGN_WEBHOOK_URL = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/secret-path`;
  process.env.COUNTERSIGN_WEBHOOK_SECRET = SECRET;
  // What each service makes of a message has tests of its own. These are about who gets which, and when.
  vi.spyOn(pushChannel, "missing").mockReturnValue(undefined);
  vi.spyOn(pushChannel, "send").mockImplementation(async ({ address }, message) => {
    told.push({ to: address as string, message });
    return { status: "sent" };
  });
});
afterAll(() => void receiver.close());
beforeEach(async () => {
  [answer, hooks, told] = [204, [], []];
  await registerWebhooks();
});
afterEach(async () => {
  await db().endpoint.deleteMany();
  await setPolicy("mode: smart");
});

async function reachable(name: string, role: Role = "approver") {
  const person = await newActor(role, name);
  const endpoint = {
    channel: "push",
    personId: person.id,
    identity: name,
    label: name,
    address: name,
  } as const;
  await transaction((tx) => addEndpoint(tx, person, endpoint));
  return person;
}
const kinds = (to: string) => told.filter((each) => each.to === to).map(({ message }) => message.kind);

describe("a held action", () => {
  it("is told to each approver with their own nonce, and the others hear who decided", async () => {
    const [first] = [
      await reachable("first"),
      await reachable("second"),
      await reachable("reader", "auditor"),
    ];
    const [agent, call] = [await newActor("agent"), shell("rm -r build")];
    await proposeAction(agent, shell("ls"));
    const { id } = await proposeAction(agent, call);
    await flushOutbox();
    const nonce = await nonceOf(first, id);
    expect(told.find(({ to }) => to === "first")?.message).toMatchObject({ card: { id, nonce } });
    expect(JSON.stringify([hooks, told.find(({ to }) => to === "second")])).not.toContain(nonce);
    expect(await everythingStored()).not.toMatch(new RegExp(`${nonce}|secret-path`));

    await decide(first, id, "approve");
    await claimAction(agent, id, call);
    await flushOutbox(3);
    expect(told.at(-1)?.message).toMatchObject({ summary: expect.stringContaining("Approved by first") });
    await settleAction(agent, id, { status: "ok" });
    await flushOutbox();
    expect(["first", "second", "reader"].map(kinds)).toEqual([
      ["request", "update", "update"],
      ["request", "update"],
      [],
    ]);
    expect(hooks.map(({ type }) => type)).toEqual(["action.held", "action.approved", "action.settled"]);
    expect(hooks[0]!.data).toMatchObject({
      url: `http://127.0.0.1:7411/actions/${id}`,
      action: { id, state: "held" },
    });
  });

  it("is not sent to a phone once it is decided, nor to a person who removed theirs", async () => {
    const [person, gone] = [await reachable("quick"), await reachable("gone")];
    const agent = await newActor("agent");
    await decide(person, (await proposeAction(agent, shell("rm -r a"))).id, "reject");
    await proposeAction(agent, shell("rm -r b"));
    const [{ id }] = (await listChannels(gone)).endpoints as [{ id: string }];
    expect(await outcomeOf(removeEndpoint(person, id))).toBe("not_found");
    await removeEndpoint(gone, id);
    await flushOutbox();
    expect(["quick", "gone"].map(kinds)).toEqual([["request"], []]);
  });

  it("is not sent to where a person was reached before a new password", async () => {
    await reachable("reset@example.com");
    const { url } = await issuePasswordLink(OPERATOR, { login: "reset@example.com" });
    await joinByLink(url.split("/").at(-1)!, { password: "correct horse battery" });
    await proposeAction(await newActor("agent"), shell("rm -r a"));
    await flushOutbox();
    expect([told, hooks.length]).toEqual([[], 1]);
  });

  it("is listed for an app with all that its text leaves out", async () => {
    const call = tool("terminal", { command: "rm -r build", background: true }, { backend: "docker" });
    const { id } = await proposeAction(await newActor("agent"), call);
    expect(
      (await listApprovals(await newActor("approver"))).items.find((item) => item.id === id),
    ).toMatchObject({
      options: ["background: true"],
      cwd: "/home/agent/project",
      backend: "docker",
    });
  });

  it("wrong-request: a retry makes no second message, and a burst is folded into one", async () => {
    await reachable("busy");
    const agent = await newActor("agent");
    for (const key of ["1", "2", "1"])
      await proposeAction(agent, tool("crm_delete_contact", { id: key }), key);
    await Promise.all([flushOutbox(), flushOutbox()]);
    expect(kinds("busy")).toEqual(["request", "request"]);

    for (const name of "abcde") await proposeAction(agent, shell(`rm -r ${name}`));
    await flushOutbox();
    expect(told).toHaveLength(2);
    await flushOutbox(8);
    expect(told.slice(2).map(({ message }) => message.kind === "burst" && message.cards.length)).toEqual([5]);
    expect(hooks).toHaveLength(7);
  });
});

describe("a channel that is down", () => {
  it("is tried again under one id, with backoff, until the deadline and never after", async () => {
    answer = 503;
    const admin = await newActor("admin");
    const { id } = await proposeAction(await newActor("agent"), shell("rm -r build"));
    const attempts = [];
    for (const seconds of [0, 1, 1, 1, 300, 30])
      attempts.push(await flushOutbox(seconds).then(() => hooks.length));
    expect([attempts[0], attempts[1], attempts[3], attempts[5]]).toEqual([1, 2, 3, 3]);
    expect(new Set(hooks.map((hook) => hook.id)).size).toBe(1);

    const failure = "It answered HTTP 503.";
    const { cards } = await readInbox(admin);
    expect(cards.find((card) => card.id === id)?.reach).toEqual([
      { channel: "Webhook", sent: 0, total: 1, failure, trying: false },
    ]);
    expect((await listChannels(admin)).endpoints).toMatchObject([{ failure }]);
    expect(await eventsOf(id)).toEqual(["proposed", "channel.undelivered"]);
  });

  it("backs off for each of a person's requests, and tries them all", async () => {
    await reachable("unlucky");
    const agent = await newActor("agent");
    for (const name of "ab") await proposeAction(agent, shell(`rm -r ${name}`));
    const tried: string[] = [];
    const refuse = async (_: unknown, { id }: Message) => {
      tried.push(id);
      return { status: "retry", cause: "It is down.", afterSeconds: 60 } as const;
    };
    vi.mocked(pushChannel.send).mockImplementationOnce(refuse).mockImplementationOnce(refuse);
    await flushOutbox();
    expect(new Set(tried).size).toBe(2);
    expect(told).toEqual([]);
    await flushOutbox(60);
    expect(kinds("unlucky")).toEqual(["request", "request"]);
  });

  it("holds up neither the gate nor another channel while it hangs", async () => {
    answer = "never";
    const [person, agent] = [await reachable("prompt"), await newActor("agent")];
    const { id } = await proposeAction(agent, shell("rm -r a"));
    await vi.waitUntil(async () => (await db().delivery.findMany()).every(({ dueAt }) => dueAt < new Date()));
    const { served } = await deliverDue();
    await vi.waitUntil(() => hooks.length === 1 && told.length === 1, { timeout: 8000 });
    await decide(person, id, "reject");
    await vi.waitUntil(() => flushOutbox().then(() => told.length === 2), { timeout: 8000 });
    receiver.closeAllConnections();
    answer = 204;
    await served;
    expect(await stateOf(id)).toBe("rejected");
  });
});

describe("a route", () => {
  const ROUTED = `
groups: { Brokers: [Listed@example.com] }
routes:
  - { agents: [sales], tools: ["*delete*"], groups: [brokers] }
  - { tools: ["*refund*"], people: [nobody@example.com] }
`;

  it("wrong-person: tells only those it names, and lets only them and admins decide", async () => {
    await setPolicy(ROUTED);
    const [listed, federated] = [await reachable("listed@example.com"), await reachable("federated")];
    const [other, lead, admin] = [
      await reachable("other"),
      await reachable("lead", "security"),
      await reachable("admin", "admin"),
    ];
    await db().person.update({ where: { id: federated.id! }, data: { groups: ["brokers"] } });
    const { id } = await proposeAction(
      await newActor("agent", "sales"),
      tool("crm_delete_contact", { id: "C-17" }),
    );
    await flushOutbox();
    expect(told.map(({ to }) => to).sort()).toEqual(["federated", "listed@example.com"]);

    const offered = async (person: typeof other) =>
      (await listApprovals(person)).items.some((item) => item.id === id);
    expect(await Promise.all([listed, federated, admin, other, lead].map(offered))).toEqual([
      true,
      true,
      true,
      false,
      false,
    ]);
    expect((await readInbox(other)).cards.map((card) => card.id)).not.toContain(id);
    const forwarded = { decision: "approve", nonce: await nonceOf(listed, id) };
    await expect(decideAction(lead, id, forwarded)).rejects.toThrow(
      "The policy gives this action to brokers.",
    );
    expect(await outcomeOf(decideAction(await newActor("auditor"), id, forwarded))).toBe("forbidden");
    expect(await eventsOf(id)).toEqual(["proposed", "decision_refused", "decision_refused"]);
    expect((await decide(admin, id, "approve")).state).toBe("approved");
  });

  it("that names nobody who can decide goes to the admins, and other calls go to everyone", async () => {
    await setPolicy(ROUTED);
    await Promise.all([reachable("anyone"), reachable("boss", "admin")]);
    const agent = await newActor("agent");
    await proposeAction(agent, tool("shop_refund_delete", { id: 1 }));
    await proposeAction(agent, tool("crm_delete_contact", { id: "C-17" }));
    await flushOutbox();
    expect(["anyone", "boss"].map(kinds)).toEqual([["request"], ["request", "request"]]);
  });

  it("must name someone and something", async () => {
    await expect(setPolicy("routes: [{ tools: [a] }]")).rejects.toThrow("no people and no groups");
    await expect(setPolicy("routes: [{ people: [a] }]")).rejects.toThrow("no agents and no tools");
  });
});
