import { McpServer } from "@modelcontextprotocol/server";
import { OPERATIONS } from "./crm.js";

/** @returns {McpServer} The CRM's tools. The SDK turns what one throws into an error result. */
export function mcpServer() {
  const server = new McpServer({ name: "brokerage", version: "1.0.0" });
  for (const { name, description, input, reads, run } of OPERATIONS) {
    server.registerTool(
      name,
      { description, inputSchema: input, annotations: { readOnlyHint: reads } },
      (args) => ({ content: [{ type: "text", text: JSON.stringify(run(args)) }] }),
    );
  }
  return server;
}
