import { z } from "zod";
import { LIMITS } from "@/lib/core/limits";
import type { Route } from "../declare";

const message = z.looseObject({ jsonrpc: z.literal("2.0") });

export const MCP_ROUTES: Route[] = [
  {
    id: "mcp",
    method: "post",
    path: "/mcp",
    caller: "agent",
    summary: "Serves the MCP connectors' tools over Streamable HTTP, and passes each call through the gate.",
    body: message.describe("A JSON-RPC message."),
    reply: message.describe("A JSON-RPC reply, sent as a server-sent event. A notification gets 202."),
    errors: {
      406: "The Accept header does not list both application/json and text/event-stream.",
      415: "The Content-Type is not application/json.",
    },
    read: { mostValues: LIMITS.requestValues },
    // The MCP library is large, and most consoles never need it.
    handle: async ({ actor, request, body }) =>
      (await import("@/lib/features/dispatch/serve")).serveMcp(actor, request, body),
  },
];
