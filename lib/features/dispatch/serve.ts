import { randomBytes } from "node:crypto";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import {
  CallToolRequestSchema,
  CancelledNotificationSchema,
  ErrorCode,
  isInitializeRequest,
  ListToolsRequestSchema,
  McpError,
  type RequestId,
} from "@modelcontextprotocol/sdk/types.js";
import { valueAt } from "@/lib/core/connectors/fields";
import { unmarkNumbers } from "@/lib/core/json/numbers";
import { isRefusal } from "@/lib/core/refusal";
import type { ToolArgs } from "@/lib/core/risk/types";
import { requireAgent, type Actor } from "@/lib/services/auth/actor";
import { MCP_IDENTITY } from "@/lib/services/connectors/mcp-session";
import { rewriteLines } from "@/lib/services/connectors/rewrite-lines";
import { storageRefusal } from "@/lib/services/db/storage-fault";
import { logFault } from "@/lib/services/log";
import { dispatchCall } from "./call";
import { notRun } from "./messages";
import { withdrawRequest } from "./pass-gate";
import { listServedTools } from "./tools";

const SESSION_HEADER = "mcp-session-id";
const INSTRUCTIONS =
  "These tools pass through Countersign. A risky call waits up to a few minutes for a person. A result that starts with BLOCKED was not run.";

/** A fault is logged, and never described to the agent. */
function causeOf(error: unknown): string {
  const refusal = isRefusal(error) ? error : storageRefusal();
  if (refusal) return refusal.message;
  logFault("An MCP request failed", error);
  return "Countersign could not finish this; its database may be unreachable.";
}

/** From the message itself, since the SDK's copy no longer knows which texts were large numbers. */
function argumentsOf(message: unknown, id: RequestId): ToolArgs {
  const calls = [message].flat().filter((each) => valueAt(each, ["id"]) === id);
  if (calls.length > 1) throw new McpError(ErrorCode.InvalidRequest, "Two requests have the same id.");
  return (valueAt(calls[0], ["params", "arguments"]) ?? {}) as ToolArgs;
}

/**
 * Answers one request of MCP's Streamable HTTP. No replica keeps anything between requests: a session's id is only a
 * label, which groups its actions and lets a cancellation find its call.
 */
export async function serveMcp(agent: Actor, request: Request, message: unknown): Promise<Response> {
  requireAgent(agent);
  const session = /^[\w-]{1,64}$/.exec(request.headers.get(SESSION_HEADER) ?? "")?.[0];
  const { requestId: cancelled } = CancelledNotificationSchema.safeParse(message).data?.params ?? {};
  if (cancelled !== undefined) await withdrawRequest(agent, { session, requestId: cancelled });

  const server = new Server(MCP_IDENTITY, { capabilities: { tools: {} }, instructions: INSTRUCTIONS });
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: await listServedTools().catch((error: unknown) => Promise.reject(new Error(causeOf(error)))),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { requestId }) =>
    dispatchCall(
      { agent, session, requestId, gone: request.signal },
      params.name,
      argumentsOf(message, requestId),
    ).catch((error: unknown) => {
      if (isRefusal(error) && error.code === "not_found")
        throw new McpError(ErrorCode.InvalidParams, error.message);
      return notRun(causeOf(error));
    }),
  );
  // The reply is a stream, whose keep-alives stop a proxy from cutting a long hold.
  const transport = new WebStandardStreamableHTTPServerTransport();
  await server.connect(transport);
  const response = await transport.handleRequest(request, { parsedBody: message });
  if (isInitializeRequest(message))
    response.headers.set(SESSION_HEADER, `mcp-${randomBytes(9).toString("hex")}`);
  return rewriteLines(response, unmarkNumbers);
}
