import { getRequestListener } from "@hono/node-server";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OlderTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { parseJson } from "@/lib/core/json/parse";
import { db } from "@/lib/services/db/client";
import { keepListening } from "@/lib/services/db/signals";
import { setConnectors } from "@/test/brokerage";
import { decide, newActor, setPolicy, withGate } from "@/test/gate";
import { serveOnLoopback } from "@/test/loopback";
import { calls, prices, priceServer } from "@/test/price-server.mjs";
import { serveMcp } from "./serve";

withGate();
const PATIENCE = { timeout: 30_000, interval: 20 };
const CUT = { name: "set_price", arguments: { item: "A", price: 80 } };
const listening = new AbortController();
let shop, endpoint, agent, broker;
/** Runs before the connector answers its next read, so that a test can act while the console waits for one. */
let duringNextRead: (() => Promise<void>) | undefined;
/** How many cancellations and disconnections the endpoint has seen. */
let giveUps: number;

beforeAll(async () => {
  void keepListening(listening.signal);
  const serveShop = toNodeHandler(createMcpHandler(priceServer, { legacy: "reject" }));
  shop = await serveOnLoopback(async (request, response) => {
    if (request.headers["mcp-name"] === "get_price") {
      const step = duringNextRead;
      duringNextRead = undefined;
      await step?.();
    }
    await serveShop(request, response);
  });
  const answer = async (request: Request) => {
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const message = parseJson(await request.text());
    if (message.method === "tools/call") request.signal.addEventListener("abort", () => giveUps++);
    const response = await serveMcp(agent, request, message);
    if (message.method === "notifications/cancelled") giveUps++;
    return response;
  };
  endpoint = await serveOnLoopback(getRequestListener(answer, { overrideGlobalObjects: false }));
  setConnectors(`shop: { mcp: "${shop.url}", read_seconds: 4 }`);
  broker = await newActor("approver");
  await setPolicy(`
tools:
  - match: "*set_price"
    score: "args.price < before.price ? 6 : 3"
    inspect: { connector: shop, call: get_price, args: { item: args.item } }
  - { match: "*list_items", score: 1 }`);
});
beforeEach(async () => {
  [agent, giveUps, calls.length] = [await newActor("agent"), 0, 0];
  prices.set("A", 100);
});
afterAll(() => {
  listening.abort();
  shop.stop();
  endpoint.stop();
});

const actions = () => db().action.findMany({ where: { agentId: agent.id }, orderBy: { createdAt: "asc" } });
const states = async () => (await actions()).map(({ state }) => state);
const held = () =>
  vi.waitUntil(async () => (await actions()).find(({ state }) => state === "held"), PATIENCE);

async function endsUnsent(state: string) {
  await expect.poll(states, PATIENCE).toEqual([state]);
  expect(calls).not.toContain("set_price");
}

async function connected(client, transport, callTool) {
  await client.connect(transport);
  onTestFinished(() => client.close());
  return { client, call: (params, options = {}) => callTool(params, options).catch((error: Error) => error) };
}

function older(options = {}) {
  const client = new OlderClient({ name: "test", version: "1" });
  const transport = new OlderTransport(new URL(endpoint.url), options);
  return connected(client, transport, (params, options) => client.callTool(params, undefined, options));
}

function newer(mode) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const transport = new StreamableHTTPClientTransport(new URL(endpoint.url));
  return connected(client, transport, (params, options) => client.callTool(params, options));
}

function withoutSession(url: URL, init: RequestInit) {
  const headers = new Headers(init.headers);
  headers.delete("mcp-session-id");
  return fetch(url, { ...init, headers });
}

const CLIENTS = {
  "SDK 1": () => older(),
  "SDK 1 that keeps no session": () => older({ fetch: withoutSession }),
  "SDK 2 in an older protocol": () => newer("legacy"),
  "SDK 2 in 2026-07-28": () => newer({ pin: "2026-07-28" }),
};

it("keeps each client waiting beyond its timeout, by progress", async () => {
  const waits = await Promise.all(
    Object.values(CLIENTS).map(async (connect) => {
      const notes = [];
      const options = {
        timeout: 14_000,
        resetTimeoutOnProgress: true,
        onprogress: (note) => notes.push(note),
      };
      const { call } = await connect();
      return { notes, result: call(CUT, options) };
    }),
  );
  // One comes with the hold, and then one every five seconds.
  await vi.waitUntil(() => waits.every(({ notes }) => notes.length >= 4), PATIENCE);
  for (const { id } of await actions()) await decide(broker, id, "reject", "Too low");
  for (const { notes, result } of waits) {
    expect((await result).content[0].text).toMatch(/^BLOCKED: User denied.*Too low/);
    expect(notes[3]).toEqual({ progress: 4, message: expect.stringContaining("Waiting for a person") });
  }
});

it("withdraws the call of each client that times out, having asked for no progress or not counted it", async () => {
  const clients = await Promise.all(Object.values(CLIENTS).map((connect) => connect()));
  const calling = clients.flatMap(({ call }) =>
    [undefined, () => undefined].map((onprogress) => call(CUT, { onprogress, timeout: 8000 })),
  );
  for (const error of await Promise.all(calling)) expect(error.message).toContain("timed out");
  await expect.poll(states, PATIENCE).toEqual(calling.map(() => "cancelled"));
  expect(calls).not.toContain("set_price");
});

describe.each(Object.entries(CLIENTS))("%s", (_name, connect) => {
  it("lists the tools, and has a held call sent once", async () => {
    const { client, call } = await connect();
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain("set_price");
    const result = call(CUT);
    await decide(broker, (await held()).id, "approve");
    expect((await result).structuredContent).toEqual(CUT.arguments);
    expect([await states(), calls.filter((name) => name === "set_price").length]).toEqual([["settled"], 1]);
  });

  it("gets a list in the form that its protocol allows", async () => {
    const { client, call } = await connect();
    const { structuredContent } = await call({ name: "list_items", arguments: {} });
    expect(structuredContent).toEqual(client.getProtocolEra?.() === "modern" ? ["A"] : { result: ["A"] });
  });

  it("withdraws a call by going away", async () => {
    const { client, call } = await connect();
    void call(CUT);
    await held();
    await client.close();
    await endsUnsent("cancelled");
  });

  describe("that cancels while the record is being read", () => {
    function cancelDuringNextRead(cancel: AbortController) {
      duringNextRead = async () => {
        cancel.abort();
        await vi.waitUntil(() => giveUps > 0, PATIENCE);
      };
    }

    it.each([
      ["held", 80, "cancelled"],
      ["released", 120, "failed"],
    ])("sends nothing of a call that is then %s", async (_verdict, price, state) => {
      const [{ call }, cancel] = [await connect(), new AbortController()];
      cancelDuringNextRead(cancel);
      await call({ ...CUT, arguments: { item: "A", price } }, { signal: cancel.signal });
      await endsUnsent(state);
    });

    it("sends nothing of a call that was just approved", async () => {
      const [{ call }, cancel] = [await connect(), new AbortController()];
      void call(CUT, { signal: cancel.signal });
      const { id } = await held();
      cancelDuringNextRead(cancel);
      await decide(broker, id, "approve");
      await expect.poll(async () => (await states())[0], PATIENCE).toMatch(/cancelled|failed/);
      expect(calls).not.toContain("set_price");
    });
  });
});

it("leaves another session's call with the same id waiting", async () => {
  const [one, other, cancel] = [await older(), await older(), new AbortController()];
  const result = one.call(CUT);
  const { id } = await held();
  void other.call(CUT, { signal: cancel.signal });
  await expect.poll(states, PATIENCE).toEqual(["held", "held"]);
  cancel.abort();
  await expect.poll(states, PATIENCE).toEqual(["held", "cancelled"]);
  await decide(broker, id, "approve");
  expect((await result).structuredContent).toEqual(CUT.arguments);
});

it.each(["legacy", { pin: "2026-07-28" }])(
  "proposes nothing for a client that accepts only JSON (%o)",
  async (mode) => {
    const { call } = await newer(mode);
    const send = globalThis.fetch;
    vi.spyOn(globalThis, "fetch").mockImplementation((url, init) => {
      const headers = new Headers(init.headers);
      headers.set("accept", "application/json");
      return send(url, { ...init, headers });
    });
    onTestFinished(() => void vi.restoreAllMocks());
    expect([(await call(CUT)).status, await actions()]).toEqual([406, []]);
  },
);
