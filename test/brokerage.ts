import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { BROKERAGE, runBrokerage } from "@/cli/demo/brokerage";
import { parseConnectors } from "@/lib/core/connectors/file";

/** Gives use cases that run in this process their connectors, as `start --connectors` does. */
export function setConnectors(yaml: string) {
  const parsed = parseConnectors(yaml, {}, dirname(BROKERAGE.server));
  if (!parsed.ok) throw new Error(JSON.stringify(parsed.errors));
  process.env.COUNTERSIGN_CONNECTORS = JSON.stringify(parsed.connectors);
}

export async function mcpClient(url: string, token: string) {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return client;
}

/** The example CRM as its own process. Give `policy` and `connectors` to `startConsole`. */
export async function startBrokerage() {
  const { env, stop } = await runBrokerage();
  const { CRM_URL: url, CRM_TOKEN: token } = env;

  /** Calls the HTTP API directly, as a colleague would. A 404 gives null. */
  async function request(method: string, path: string, body?: object) {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    if (!response.ok && response.status !== 404) throw new Error(await response.text());
    return response.ok ? response.json() : null;
  }

  return {
    url,
    token,
    policy: readFileSync(BROKERAGE.policy, "utf8"),
    connectors: readFileSync(BROKERAGE.connectors, "utf8")
      .replaceAll("${CRM_URL}", url)
      .replaceAll("${CRM_TOKEN}", token),
    request,
    /** Calls a tool directly, as an agent that holds the credential would, and gives its MCP result. */
    async call(name: string, args: Record<string, unknown>) {
      const client = await mcpClient(`${url}/mcp`, token);
      return client.callTool({ name, arguments: args }).finally(() => client.close());
    },
    price: async (listing: string): Promise<number> => (await request("GET", `/listings/${listing}`)).price,
    /** Every change that the CRM has made, oldest first. */
    changes: async (): Promise<{ operation: string; args: object }[]> =>
      (await request("GET", "/changes")).changes,
    stop,
  };
}

export type Brokerage = Awaited<ReturnType<typeof startBrokerage>>;

type LinkFault =
  | "hang"
  | "lose the answer"
  | { status: number; headers?: Record<string, string>; body?: string };

const CHANGES = /"name":"(?!get_|search_)\w+","arguments"/;

/** Stands between the console and the CRM, and fails when told to. Its `connectors` give a change one second. */
export async function faultyLink(crm: Brokerage) {
  let failing: { what: "changes" | "everything"; fault: LinkFault } | undefined;
  let failed = 0;
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = await readAll(request);
    const isChange = url === "/mcp" ? CHANGES.test(body) : method !== "GET";
    const fault = isChange || failing?.what === "everything" ? failing?.fault : undefined;
    if (fault) failed++;
    if (fault === "hang") return;
    if (typeof fault === "object")
      return void response.writeHead(fault.status, fault.headers).end(fault.body);
    forward(crm.url + url, { method, headers, agent: false }, (answer) => {
      if (fault) response.destroy();
      else answer.pipe(response.writeHead(answer.statusCode!, answer.headers));
    })
      .on("error", () => response.destroy())
      .end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    connectors: crm.connectors
      .replaceAll(crm.url, `http://127.0.0.1:${(server.address() as AddressInfo).port}`)
      .replaceAll("  headers:", "  write_seconds: 1\n  headers:"),
    fail(what: "changes" | "everything", fault: LinkFault) {
      [failing, failed] = [{ what, fault }, 0];
    },
    mend: () => void (failing = undefined),
    /** How many requests have met the latest fault. */
    failed: () => failed,
    async stop() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
