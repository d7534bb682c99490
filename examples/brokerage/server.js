import { hash, timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { data, OPERATIONS, Refused } from "./crm.js";
import { mcpServer } from "./mcp.js";
import { page } from "./page.js";

/** @typedef {import("node:http").IncomingMessage} Request */
/** @typedef {import("node:http").ServerResponse} Response */

const { values: options } = parseArgs({
  options: { port: { type: "string", default: "7412" }, stdio: { type: "boolean" } },
});
const token = process.env.CRM_TOKEN;
if (!token) {
  console.error("Set CRM_TOKEN to the credential that the CRM's callers must send.");
  process.exit(2);
}

const serveMcp = toNodeHandler(createMcpHandler(mcpServer));

/** @param {Request} request */
function hasCredential({ headers }) {
  const digest = (/** @type {string} */ text) => hash("sha256", text, "buffer");
  return timingSafeEqual(digest(headers.authorization ?? ""), digest(`Bearer ${token}`));
}

/**
 * @param {Request} request
 * @param {URL} url
 * @returns {Promise<object>}
 */
async function callRoute(request, { pathname, searchParams }) {
  if (request.method === "GET" && pathname === "/changes") return { changes: data.changes };
  for (const { route, run } of OPERATIONS) {
    const match = new RegExp(`^${route.replace(/:(\w+)/, "(?<$1>[^/]+)")}$`).exec(
      `${request.method} ${pathname}`,
    );
    if (!match) continue;
    const named = Object.entries(match.groups ?? {}).map(([name, part]) => [name, decodeURIComponent(part)]);
    const body = /^P/.test(route) ? Object(await json(request)) : Object.fromEntries(searchParams);
    return run({ ...body, ...Object.fromEntries(named) });
  }
  throw new Refused(404, "There is no such route.");
}

/**
 * @param {Request} request
 * @param {Response} response
 */
async function serve(request, response) {
  const url = new URL(request.url ?? "/", "http://crm");
  if (request.method === "GET" && url.pathname === "/")
    return response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page());
  if (!hasCredential(request)) throw new Refused(401, "Send the CRM's credential as a bearer token.");
  if (url.pathname !== "/mcp") return reply(response, 200, await callRoute(request, url));
  return serveMcp(request, response);
}

/**
 * @param {Response} response
 * @param {number} status
 * @param {object} body
 */
function reply(response, status, body) {
  return response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

if (options.stdio) {
  serveStdio(mcpServer);
} else {
  const server = createServer((request, response) => {
    serve(request, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else reply(response, error instanceof Refused ? error.status : 400, { error: error.message });
    });
  });
  server.listen(Number(options.port), "127.0.0.1", () => {
    const url = `http://127.0.0.1:${Object(server.address()).port}`;
    console.log(`The CRM is running at ${url}`);
    process.send?.(url);
  });
  // Started by another program, it ends when that one does.
  process.on("disconnect", () => process.exit());
}
