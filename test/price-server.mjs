// A price list as MCP servers made with the makers' SDKs: one for 2026-07-28 alone, and one from before it.
import { McpServer as OlderServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

export const prices = new Map([["A", 100]]);
export const calls = [];

// Over HTTP in 2026-07-28, the server refuses a call that does not repeat this argument as a header.
const item = z.string().meta({ "x-mcp-header": "Item" });

function withTools(server) {
  const tool = (name, shape, run) =>
    server.registerTool(name, { inputSchema: z.object(shape) }, (args) => {
      calls.push(name);
      return run(args);
    });
  const record = ({ item }) => {
    if (!prices.has(item)) throw new Error(`Not found: ${item}`);
    return { content: [], structuredContent: { item, price: prices.get(item) } };
  };
  tool("get_price", { item }, record);
  tool("set_price", { item, price: z.number() }, (args) => prices.set(args.item, args.price) && record(args));
  tool("list_items", {}, () => ({ content: [], structuredContent: [...prices.keys()] }));
  tool("ask_again", {}, () => inputRequired({ requestState: "again" }));
  return server;
}

export const priceServer = () => withTools(new McpServer({ name: "prices", version: "1" }));

if (process.argv.includes("--newer")) serveStdio(priceServer, { legacy: "reject" });
if (process.argv.includes("--older"))
  await withTools(new OlderServer({ name: "prices", version: "1" })).connect(new StdioServerTransport());
