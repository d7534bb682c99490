import { randomBytes } from "node:crypto";
import {
  createMcpHandler,
  isInitializeRequest,
  isSpecType,
  ProtocolError,
  ProtocolErrorCode,
  type RequestId,
  Server,
} from "@modelcontextprotocol/server";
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
import type { Caller } from "./caller";
import { notRun } from "./messages";
import { withdrawRequest } from "./pass-gate";
import { withProgress } from "./progress";
import { listServedTools } from "./tools";

const SESSION_HEADER = "mcp-session-id";
const REPLY_TYPES = ["application/json", "text/event-stream"];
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
  if (calls.length > 1)
    throw new ProtocolError(ProtocolErrorCode.InvalidRequest, "Two requests have the same id.");
  return (valueAt(calls[0], ["params", "arguments"]) ?? {}) as ToolArgs;
}

function serverFor(client: Omit<Caller, "requestId" | "report">, message: unknown): Server {
  const server = new Server(MCP_IDENTITY, { capabilities: { tools: {} }, instructions: INSTRUCTIONS });
  server.setRequestHandler("tools/list", async () => ({
    tools: await listServedTools().catch((error: unknown) => Promise.reject(new Error(causeOf(error)))),
  }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const args = argumentsOf(message, mcpReq.id);
    const result = await withProgress(mcpReq, (report) =>
      dispatchCall({ ...client, requestId: mcpReq.id, report }, params.name, args),
    ).catch((error: unknown) => {
      if (isRefusal(error) && error.code === "not_found")
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, error.message);
      return notRun(causeOf(error));
    });
    // The connector may speak a newer protocol than this client does.
    return server.projectCallToolResult(result, undefined);
  });
  return server;
}

/** The SDK checks this only in the older protocols. A client that cannot read the reply must not have its call run. */
function notAcceptable({ headers }: Request): Response | undefined {
  if (REPLY_TYPES.every((type) => headers.get("accept")?.includes(type))) return undefined;
  const error = { code: -32000, message: `The Accept header must list ${REPLY_TYPES.join(" and ")}.` };
  return Response.json({ jsonrpc: "2.0", id: null, error }, { status: 406 });
}

/**
 * Answers one request of MCP's Streamable HTTP, in 2026-07-28 or an older protocol. No replica keeps anything between
 * requests: an older protocol's session id is only a label, which groups its actions and lets a cancellation find its call.
 */
export async function serveMcp(agent: Actor, request: Request, message: unknown): Promise<Response> {
  requireAgent(agent);
  const cameAt = performance.now();
  const session = /^[\w-]{1,64}$/.exec(request.headers.get(SESSION_HEADER) ?? "")?.[0];
  const cancelled = isSpecType.CancelledNotification(message) ? message.params.requestId : undefined;
  if (cancelled !== undefined) await withdrawRequest({ agent, session, requestId: cancelled });
  const refusal = notAcceptable(request);
  if (refusal) return refusal;

  const handler = createMcpHandler(
    () => serverFor({ agent, session, cameAt, gone: request.signal }, message),
    {
      // A stream's keep-alives stop a proxy from cutting a long hold.
      responseMode: "sse",
      // Nothing is ever announced, so nobody may hold a stream open to listen.
      maxSubscriptions: 0,
    },
  );
  const response = await handler.fetch(request, { parsedBody: message });
  if (isInitializeRequest(message))
    response.headers.set(SESSION_HEADER, `mcp-${randomBytes(9).toString("hex")}`);
  return rewriteLines(response, unmarkNumbers);
}
