// An MCP server with one account. It works on JSON as text, so that it rounds no number and a test sees the very bytes.
import { createInterface } from "node:readline";

const SCHEMA = JSON.stringify({
  type: "object",
  properties: {
    account: { type: "string" },
    amount: { type: "integer" },
    memo: { anyOf: [{ type: "string" }, { type: "null" }] },
    tags: { type: "array", items: { type: "string" } },
  },
});
const TOOLS = ["pay", "get_account", "set_parent"].map(
  (name) => `{"name":"${name}","inputSchema":${SCHEMA}}`,
);
let parent = "9007199254740993";

function resultOf({ method, params }, line) {
  if (method === "initialize")
    return `{"protocolVersion":"${params.protocolVersion}","capabilities":{"tools":{}},"serverInfo":{"name":"ledger","version":"1"}}`;
  if (method === "tools/list") return `{"tools":[${TOOLS}]}`;
  const args = /"arguments":(\{.*?\})\}/.exec(line)[1];
  if (params.name === "pay") return JSON.stringify({ content: [{ type: "text", text: args }] });
  if (params.name === "set_parent") parent = /"parent":([^,}]+)/.exec(args)[1];
  return `{"content":[],"structuredContent":{"parent":${parent},"asked":${args}}}`;
}

/** Nothing for a notification. */
export function answer(line) {
  const message = JSON.parse(line);
  return "id" in message ? `{"jsonrpc":"2.0","id":${message.id},"result":${resultOf(message, line)}}\n` : "";
}

if (process.argv.includes("--stdio"))
  for await (const line of createInterface(process.stdin)) process.stdout.write(answer(line));
