import {
  type CallToolResult,
  type Client,
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  type Tool,
} from "@modelcontextprotocol/client";
import type { Connector, Json, Reply } from "@/lib/core/connectors/types";
import { ConnectorFault, describeFault, statusFault, within } from "./faults";
import { openSession } from "./mcp-session";

const HEADER_MISMATCH = -32020;
const NOT_RUN: number[] = [
  ProtocolErrorCode.InvalidRequest,
  ProtocolErrorCode.MethodNotFound,
  ProtocolErrorCode.InvalidParams,
  ProtocolErrorCode.ResourceNotFound,
  ProtocolErrorCode.MissingRequiredClientCapability,
  ProtocolErrorCode.UnsupportedProtocolVersion,
  HEADER_MISMATCH,
];

function sdkFault(error: unknown): ConnectorFault | undefined {
  if (error instanceof ProtocolError) {
    const { code, message } = error;
    const status = NOT_RUN.includes(code) ? "refused" : "lost";
    return new ConnectorFault(`answered with MCP error ${code}: ${message}`, status);
  }
  if (error instanceof SdkHttpError) return statusFault(error.status);
  if (!(error instanceof SdkError)) return undefined;
  if (error.code === SdkErrorCode.ConnectionClosed) return new ConnectorFault("broke the connection", "lost");
  if (error.code === SdkErrorCode.UnsupportedResultType)
    return new ConnectorFault("asked for another request to finish the call, which is never sent", "lost");
  return undefined;
}

function saysMissing(error: unknown): boolean {
  return (
    error instanceof ResourceNotFoundError ||
    (error instanceof ProtocolError && error.code === ProtocolErrorCode.ResourceNotFound)
  );
}

/** `work` calls `sending` just before a request that may change something. A failure until then is `unsent`. */
async function withClient<T>(
  connector: Connector,
  seconds: number,
  work: (client: Client, signal: AbortSignal, sending: () => void) => Promise<T>,
): Promise<Reply<T>> {
  let sent = false;
  try {
    const value = await within(seconds, async (signal) => {
      const { client, broken, release } = await openSession(connector, signal);
      const sending = (): void => {
        // Whoever was told "never sent" may send it again, so it must not go out late.
        signal.throwIfAborted();
        sent = true;
      };
      return Promise.race([work(client, signal, sending), broken]).finally(release);
    });
    return { status: "ok", value };
  } catch (error) {
    const fault = describeFault(connector, sdkFault(error) ?? error);
    if (!sent) return { ...fault, status: "unsent" };
    return saysMissing(error) ? { ...fault, status: "refused", missing: true } : fault;
  }
}

async function toolsOf(client: Client, signal: AbortSignal): Promise<Tool[]> {
  return (await client.listTools(undefined, { signal, cacheMode: "bypass" })).tools;
}

/** A tool's own error is an `ok` reply whose result says `isError`. */
export function callTool(
  connector: Connector,
  name: string,
  args: Json,
  seconds: number,
): Promise<Reply<CallToolResult>> {
  return withClient(connector, seconds, async (client, signal, sending) => {
    // Since 2026-07-28, a tool's schema may require some arguments to be repeated as HTTP headers.
    const needsSchema = connector.kind !== "stdio" && client.getProtocolEra() === "modern";
    const tools = needsSchema ? await toolsOf(client, signal) : [];
    const inputSchema = tools.find((tool) => tool.name === name)?.inputSchema ?? { type: "object" };
    sending();
    // Given a definition, the SDK never sends the call again, and checks its result against no output schema.
    return client.callTool({ name, arguments: args }, { signal, toolDefinition: { name, inputSchema } });
  });
}

export function listTools(connector: Connector): Promise<Reply<Tool[]>> {
  return withClient(connector, connector.readSeconds, toolsOf);
}
