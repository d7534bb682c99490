import { resolve } from "node:path";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, ResourceNotFoundError, Server } from "@modelcontextprotocol/server";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { parsePolicy } from "@/lib/core/policy";
import { setConnectors } from "@/test/brokerage";
import { serveOnLoopback } from "@/test/loopback";
import { calls, priceServer } from "@/test/price-server.mjs";
import { config } from "../config";
import { stopping } from "../stopping";
import { inspectRecord } from "../targets/connector-inspection";
import { connectorTarget } from "../targets/connector-target";
import { listTools } from "./mcp";
import { readRecord, send } from "./send";

const { policy } = parsePolicy(`
tools:
  - match: "*set_price"
    score: 6
    inspect: { connector: shop, call: get_price, args: { item: args.item } }
    undo: { connector: shop, call: set_price, args: { item: args.item, price: before.price } }`);
const newerOnly = (factory) =>
  serveOnLoopback(toNodeHandler(createMcpHandler(factory, { legacy: "reject" })));
const useShop = (mcp: string | string[]) =>
  setConnectors(`shop: { mcp: ${JSON.stringify(mcp)}, read_seconds: 4 }`);
const command = (flag: string) => [process.execPath, resolve("test/price-server.mjs"), flag];
const request = (tool: string, args = {}) => ({ connector: "shop", tool, args });
let shop: Awaited<ReturnType<typeof serveOnLoopback>>;

beforeAll(async () => void (shop = await newerOnly(priceServer)));
afterAll(() => {
  stopping().abort();
  shop.stop();
});

describe.each([
  ["only 2026-07-28 over HTTP", () => shop.url],
  ["only 2026-07-28 on stdio", () => command("--newer")],
  ["only the older protocols", () => command("--older")],
])("a connector that speaks %s", (_name, address) => {
  beforeAll(async () => {
    useShop(address());
    const [connector] = config.connectors;
    if (connector.kind === "stdio") await (await import("./mcp-session")).runningProcess(connector);
  });

  it("lists its tools", async () => {
    const { value } = await listTools(config.connectors[0]);
    expect(value.map(({ name }) => name)).toContain("set_price");
  });

  it("is inspected, called and undone", async () => {
    const args = { item: "A", price: 80 };
    const { inspected, undo } = await inspectRecord({ tool: "set_price", args }, { version: 1, policy });
    expect(inspected).toEqual({ record: { item: "A", price: 100 } });
    const { value: result } = await send(request("set_price", args), "write");
    expect(result).toEqual(args);
    const { handle } = await connectorTarget.readBack(undo.handle, { result, keepSeconds: 900 });
    expect((await connectorTarget.restore(handle, { id: "undo", maySend: async () => true })).status).toBe(
      "done",
    );
    expect((await readRecord(request("get_price", { item: "A" }))).record).toEqual({ item: "A", price: 100 });
  });

  it("tells a missing record from a missing tool", async () => {
    expect(await readRecord(request("get_price", { item: "Z" }))).toEqual({ ok: true, record: null });
    expect((await readRecord(request("get_prize"))).why).toContain("get_prize not found");
  });
});

describe("in 2026-07-28", () => {
  it("a record may be a list", async () => {
    useShop(shop.url);
    expect(await readRecord(request("list_items"))).toEqual({ ok: true, record: ["A"] });
  });

  it("a call is not repeated for a server that asks for that", async () => {
    useShop(shop.url);
    expect(await send(request("ask_again"), "write")).toEqual({
      status: "lost",
      why: expect.stringContaining("asked for another request"),
    });
    expect(calls.filter((name) => name === "ask_again")).toHaveLength(1);
  });

  it("resource-not-found says that there is no such record", async () => {
    const empty = await newerOnly(() => {
      const server = new Server({ name: "empty", version: "1" }, { capabilities: { tools: {} } });
      server.setRequestHandler("tools/list", () => ({ tools: [] }));
      server.setRequestHandler("tools/call", () => Promise.reject(new ResourceNotFoundError("item://Z")));
      return server;
    });
    onTestFinished(empty.stop);
    useShop(empty.url);
    expect(await readRecord(request("get_price"))).toEqual({ ok: true, record: null });
  });
});

it.each([400, 401, 404])(
  "says that a server which answers %i to everything was sent nothing",
  async (status) => {
    const wrong = await serveOnLoopback((_request, response) => response.writeHead(status).end());
    onTestFinished(wrong.stop);
    useShop(wrong.url);
    expect(await send(request("set_price"), "write")).toEqual({
      status: "unsent",
      why: `The connector shop answered ${status}.`,
    });
  },
);
