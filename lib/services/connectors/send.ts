import { resultValue, saysNotFound } from "@/lib/core/connectors/results";
import type { Connector, ConnectorRequest, Reply } from "@/lib/core/connectors/types";
import { notConfigured } from "@/lib/core/connectors/warnings";
import { config } from "../config";
import type { Attempt } from "../targets/target";
import { ConnectorFault, describeFault } from "./faults";
import { callHttp } from "./http";

async function callMcp(
  connector: Connector,
  { tool, args }: Extract<ConnectorRequest, { tool: string }>,
  seconds: number,
): Promise<Reply> {
  // The SDK is large, and most consoles and commands never need it.
  const { callTool } = await import("./mcp");
  const reply = await callTool(connector, tool, args, seconds);
  if (reply.status !== "ok") return reply;
  const { content, structuredContent, isError } = reply.value;
  const value = resultValue({ content, structuredContent });
  if (!isError) return { status: "ok", value };
  const said = typeof value === "string" ? value : JSON.stringify(value);
  const { why } = describeFault(connector, new ConnectorFault(`answered with an error: ${said}`, "refused"));
  return { status: "refused", why, missing: saysNotFound(value) };
}

/** Sends a request once, and never throws. */
export async function send(request: ConnectorRequest, purpose: "read" | "write"): Promise<Reply> {
  const connector = config.connectors.find(({ name }) => name === request.connector);
  if (connector) {
    const seconds = purpose === "read" ? connector.readSeconds : connector.writeSeconds;
    if (connector.kind === "http" && "path" in request) return callHttp(connector, request, seconds);
    if (connector.kind !== "http" && "tool" in request) return callMcp(connector, request, seconds);
  }
  return { status: "unsent", why: notConfigured(request.connector) };
}

/** The record is null if the connector says that there is none. */
export async function readRecord(request: ConnectorRequest): Promise<Attempt<{ record: unknown }>> {
  const reply = await send(request, "read");
  if (reply.status === "refused" && reply.missing) return { ok: true, record: null };
  if (reply.status !== "ok") return { ok: false, why: reply.why };
  if (typeof reply.value === "object") return { ok: true, record: reply.value };
  return {
    ok: false,
    why: `The connector ${request.connector} answered with something other than a JSON record.`,
  };
}
