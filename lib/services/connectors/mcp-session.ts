import {
  Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type VersionNegotiationMode,
} from "@modelcontextprotocol/client";
import { type Connector, type StdioConnector, type WebConnector } from "@/lib/core/connectors/types";
import { markNumbers, unmarkNumbers } from "@/lib/core/json/numbers";
import { singleton } from "../singleton";
import { stopping } from "../stopping";
import { ConnectorFault, statusFault, within } from "./faults";
import { boundedFetch } from "./http";
import { rewriteLines } from "./rewrite-lines";
import { CommandTransport } from "./stdio";

export const MCP_IDENTITY = { name: "countersign", version: "1" };
const GOODBYE_SECONDS = 2;
/** The statuses with which a server refuses a protocol or a method. The SDK reads their bodies. */
const MCP_REFUSALS = [400, 404];
const WITHOUT_HANDSHAKE = { pin: "2026-07-28" };

export interface Session {
  client: Client;
  /** Rejects when the connection fails in a way that the SDK would only wait out. */
  broken: Promise<never>;
  release(): void;
}

/** The console wants no stream of the server's own messages, and resumes none. */
async function postOnly(url: string | URL, init?: RequestInit): Promise<Response> {
  if (init?.method === "GET") return new Response(null, { status: 405 });
  const body = typeof init?.body === "string" ? unmarkNumbers(init.body) : undefined;
  const response = await boundedFetch(url, { ...init, body });
  if (response.ok || MCP_REFUSALS.includes(response.status)) return rewriteLines(response, markNumbers);
  await response.body?.cancel();
  throw statusFault(response.status);
}

/**
 * Tries the `initialize` handshake, and if the server refuses that, the protocol that has none. The SDK's own order
 * is the reverse, but some older servers exit or stay silent when anything comes before the handshake.
 */
async function inEitherProtocol<T>(open: (client: Client) => Promise<T>): Promise<T> {
  const attempt = (mode: VersionNegotiationMode): Promise<T> =>
    // The SDK would otherwise send a call again when its server asks for input.
    open(new Client(MCP_IDENTITY, { versionNegotiation: { mode }, inputRequired: { autoFulfill: false } }));
  try {
    return await attempt("legacy");
  } catch (first) {
    if (!(first instanceof ProtocolError || first instanceof SdkHttpError)) throw first;
    return attempt(WITHOUT_HANDSHAKE).catch((second: unknown) => {
      const isUnspoken = second instanceof SdkError && second.code === SdkErrorCode.EraNegotiationFailed;
      throw isUnspoken ? (second.cause ?? first) : second;
    });
  }
}

/** A session for each call: a stale one would fail only once the call was sent, when nothing may be tried again. */
async function openUrl(
  client: Client,
  { url, headers }: WebConnector,
  signal: AbortSignal,
): Promise<Session> {
  signal.throwIfAborted();
  const transport = new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    fetch: postOnly,
  });
  const broken = new Promise<never>((_resolve, reject) => (client.onerror = reject));
  broken.catch(() => undefined);
  const close = (): Promise<void> => transport.close().catch(() => undefined);
  signal.addEventListener("abort", close);
  await Promise.race([client.connect(transport), broken]).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  const release = (): void =>
    void within(GOODBYE_SECONDS, () => transport.terminateSession()).then(close, close);
  return { client, broken, release };
}

const processes = (): Map<string, Promise<Client>> => singleton("connector processes", () => new Map());

async function openCommand(client: Client, connector: StdioConnector, ended: () => void): Promise<Client> {
  const transport = new CommandTransport(connector);
  const close = (): void => void transport.close();
  const forget = (): void => stopping().signal.removeEventListener("abort", close);
  stopping().signal.addEventListener("abort", close);
  await client.connect(transport).catch((error: unknown) => {
    close();
    forget();
    throw error;
  });
  client.onclose = () => {
    forget();
    ended();
  };
  return client;
}

function startProcess(connector: StdioConnector, ended: () => void): Promise<Client> {
  return inEitherProtocol((client) => openCommand(client, connector, ended)).catch((error: unknown) => {
    ended();
    const code = error instanceof SdkError ? undefined : (error as { code?: unknown }).code;
    throw new ConnectorFault(`could not be started${typeof code === "string" ? ` (${code})` : ""}`, "unsent");
  });
}

/** One process serves all calls, and is started again when it has ended. */
export function runningProcess(connector: StdioConnector): Promise<Client> {
  const key = JSON.stringify(connector);
  let running = processes().get(key);
  if (!running) {
    running = startProcess(connector, () => processes().get(key) === running && processes().delete(key));
    processes().set(key, running);
  }
  return running;
}

export async function openSession(connector: Connector, signal: AbortSignal): Promise<Session> {
  if (connector.kind !== "stdio") return inEitherProtocol((client) => openUrl(client, connector, signal));
  return {
    client: await runningProcess(connector),
    broken: new Promise(() => undefined),
    release: () => undefined,
  };
}
