import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { apiClient, type ApiClient } from "@/test/api";
import { mcpClient } from "@/test/brokerage";
import { startConsole, type TestConsole } from "@/test/console";
import { refusalOfStart, scratchFolder } from "@/test/launcher";

const PATIENCE = { timeout: 20_000, interval: 100 };
let demo: TestConsole;
let broker: ApiClient;
let token: string;

beforeAll(async () => {
  demo = await startConsole({ demo: true });
  broker = apiClient(demo.url, await demo.token("approver", "broker"));
  token = await demo.token("agent", "sales");
}, 600_000);
afterAll(() => demo.stop());

async function connect() {
  const client = await mcpClient(`${demo.url}/api/v1/mcp`, token);
  onTestFinished(() => client.close());
  return client;
}

const heldFor = (agent: string, tool = "set_price") =>
  vi.waitUntil(
    async () =>
      (await broker.get("/approvals")).body.items.find(
        (item) => item.agent === agent && item.tool.endsWith(tool),
      ),
    PATIENCE,
  );
const becomes = (id: string, state: string) => expect.poll(() => broker.state(id), PATIENCE).toBe(state);
const CUT = { name: "set_price", arguments: { listing: "L-331", price: 61500 } };

it("lets the demo's agent really cut a price, and a broker undo it", async () => {
  const crmPage = async () => (await fetch(/example CRM.* (http\S+)/.exec(demo.output())[1])).text();
  const { id, headline } = await heldFor("simulated-agent");
  expect(headline).toBe("Change the price of L-204 from 450,000 to 430,000, down 4.4%");
  await broker.decide(id, "approve");
  await becomes(id, "settled");
  expect(await crmPage()).toContain("430,000");
  expect((await broker.post(`/actions/${id}/undo`)).status).toBe(202);
  await becomes(id, "undone");
  expect(await crmPage()).toContain("450,000");
});

it("lists the connector's tools with their schemas", async () => {
  const { tools } = await (await connect()).listTools();
  expect(tools.find(({ name }) => name === "set_price").inputSchema.required).toEqual(["listing", "price"]);
});

it("withdraws a held call when its client goes away", async () => {
  const client = await connect();
  const result = client.callTool(CUT).catch(() => "gone");
  const { id } = await heldFor("sales");
  await client.close();
  await becomes(id, "cancelled");
  expect(await result).toBe("gone");
});

it("withdraws a held call that its client cancels", async () => {
  const cancel = new AbortController();
  const result = (await connect())
    .callTool(CUT, undefined, { signal: cancel.signal })
    .catch(() => "cancelled");
  const { id } = await heldFor("sales");
  cancel.abort();
  await becomes(id, "cancelled");
  expect(await result).toBe("cancelled");
});

it("serves only agents, and refuses what is not MCP", async () => {
  const agent = apiClient(demo.url, token);
  const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  const replies = [
    await apiClient(demo.url).call("POST", "/mcp", ping, headers),
    await broker.call("POST", "/mcp", ping, headers),
    await agent.call("POST", "/mcp", "{", headers),
    await agent.call("POST", "/mcp", { hello: 1 }, headers),
    await agent.call("POST", "/mcp", ping),
  ];
  expect(replies.map(({ status }) => status)).toEqual([401, 403, 400, 400, 406]);
});

it("does not start with a connectors file that it cannot use", async () => {
  const file = join(scratchFolder(), "connectors.yaml");
  writeFileSync(file, "crm:\n  http: ${NO_SUCH_VARIABLE}\n");
  expect(await refusalOfStart(["--connectors", file])).toMatch(
    /Line 2: crm.http .*NO_SUCH_VARIABLE is not set/,
  );
});
