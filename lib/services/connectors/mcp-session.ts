import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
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
  if (response.ok) return rewriteLines(response, markNumbers);
  await response.body?.cancel();
  throw statusFault(response.status);
}

/** A session for each call: a stale one would fail only once the call was sent, when nothing may be tried again. */
async function openUrl({ url, headers }: WebConnector, signal: AbortSignal): Promise<Session> {
  const client = new Client(MCP_IDENTITY);
  const transport = new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    fetch: postOnly,
  });
  const broken = new Promise<never>((_resolve, reject) => (client.onerror = reject));
  broken.catch(() => undefined);
  const close = (): Promise<void> => client.close().catch(() => undefined);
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

async function startProcess(connector: StdioConnector, ended: () => void): Promise<Client> {
  const client = new Client(MCP_IDENTITY);
  const close = (): void => void client.close();
  client.onclose = () => {
    stopping().signal.removeEventListener("abort", close);
    ended();
  };
  stopping().signal.addEventListener("abort", close);
  try {
    await client.connect(new CommandTransport(connector));
    return client;
  } catch (error) {
    close();
    ended();
    const { code } = error as { code?: unknown };
    throw new ConnectorFault(`could not be started${typeof code === "string" ? ` (${code})` : ""}`, "unsent");
  }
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
  if (connector.kind !== "stdio") return openUrl(connector, signal);
  return {
    client: await runningProcess(connector),
    broken: new Promise(() => undefined),
    release: () => undefined,
  };
}
