import { once } from "node:events";
import { createServer, request, type IncomingMessage, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, describe, expect, it } from "vitest";
import { api } from "@/app/api/v1/serve";
import { frontDoor } from "./front-door";
import { readDoorSettings } from "./settings";

const PUBLIC = "https://approvals.example.com";
const servers: Server[] = [];
afterAll(() => servers.forEach((server) => server.close()));

/** A door with, behind it, a server that answers with the headers it was handed. */
async function openDoor(env: Record<string, string> = {}, publicUrl = PUBLIC) {
  const stopping = new AbortController();
  const door = { ...readDoorSettings(env, publicUrl), publicUrl, stop: stopping.signal };
  const echo: RequestListener = ({ headers }, answer) => answer.end(JSON.stringify(headers));
  const server = createServer(frontDoor(door, echo, { ...api, serve: echo }));
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  async function send(line: string, headers: Record<string, string> = {}) {
    const [method, path] = line.split(" ");
    const call = request({ host: "127.0.0.1", port, method, path, headers }).end();
    const [response] = (await once(call, "response")) as [IncomingMessage];
    return { status: response.statusCode, headers: response.headers, body: JSON.parse(await text(response)) };
  }
  return { send, stopping };
}

const { send } = await openDoor({ COUNTERSIGN_ALLOWED_HOSTS: "Console.internal:7411, *.pods.example" });

describe("Host", () => {
  it.each([
    "approvals.example.com",
    "APPROVALS.example.com.:443",
    "localhost:7411",
    "app.localhost",
    "10.0.3.7:7411",
    "[::1]:7411",
    "console.internal",
    "a.pods.example",
  ])("answers to %s", async (host) => {
    expect((await send("POST /api/v1/actions", { host })).status).toBe(200);
  });

  it.each([
    "other.example",
    "approvals.example.com.other.example",
    "127.0.0.1.other.example",
    "notlocalhost",
    "mypods.example",
    "localhost@other.example",
  ])("refuses %s, except for health", async (host) => {
    for (const line of ["GET /", "POST /api/v1/actions", "GET /_next/static/a.js", "GET /api/health/proof"]) {
      expect(await send(line, { host, "x-forwarded-host": "localhost" })).toMatchObject({
        status: 421,
        body: { code: "unknown_host", detail: expect.stringContaining("COUNTERSIGN_ALLOWED_HOSTS") },
      });
    }
    expect((await send("GET /api/health", { host })).status).toBe(200);
  });
});

describe("Origin", () => {
  const host = "approvals.example.com";

  it.each<Record<string, string>>([
    { origin: "https://other.example" },
    { origin: "https://wiki.example.com", "x-forwarded-host": "wiki.example.com" },
    { origin: "http://approvals.example.com" },
    { origin: "null" },
    { host: "127.0.0.1:7411", origin: "http://127.0.0.1:3000" },
    { "sec-fetch-site": "same-site" },
  ])("keeps %o from what a cookie authorises, but not from a link or the API", async (from) => {
    const statuses = (lines: string[]) =>
      Promise.all(lines.map(async (line) => (await send(line, { host, ...from })).status));
    expect(
      await statuses(["POST /", "POST /api/auth/signout", "GET /api/ui/inbox", "GET /api/live"]),
    ).toEqual([403, 403, 403, 403]);
    expect(await statuses(["GET /history", "GET /api/auth/callback/oidc", "POST /api/v1/actions"])).toEqual([
      200, 200, 200,
    ]);
    expect(await statuses(["POST /api/v1/../../sign-in", "POST /api/v1/%2E%2e/auth"])).toEqual([400, 400]);
  });

  it("takes the console's own pages, even from a proxy that rewrites the Host", async () => {
    expect((await send("POST /", { host: "localhost:7411", origin: "http://localhost:7411" })).status).toBe(
      200,
    );
    expect((await send("POST /", { origin: PUBLIC })).body["x-forwarded-host"]).toBe(host);
  });
});

it.each([
  [undefined, "http://127.0.0.1:7411", "203.0.113.9", "127.0.0.1"],
  [undefined, PUBLIC, "198.51.100.1, 203.0.113.9", "203.0.113.9"],
  [undefined, PUBLIC, "203.0.113.9:50211", "203.0.113.9"],
  [undefined, PUBLIC, "[2001:db8::1]:50211", "2001:db8::1"],
  [undefined, PUBLIC, "unknown", "127.0.0.1"],
  ["none", PUBLIC, "203.0.113.9", "127.0.0.1"],
  ["10.0.0.0/8", PUBLIC, "203.0.113.9", "127.0.0.1"],
  ["127.0.0.1 10.0.0.0/8", PUBLIC, "198.51.100.1, 203.0.113.9, 10.1.2.3", "203.0.113.9"],
])("with the proxies %s at %s, X-Forwarded-For: %s is %s", async (proxies, url, claimed, client) => {
  const door = await openDoor(proxies ? { COUNTERSIGN_TRUSTED_PROXIES: proxies } : {}, url);
  expect((await door.send("GET /", { "x-forwarded-for": claimed })).body["x-forwarded-for"]).toBe(client);
});

it("gives each page a new nonce, the API nothing to run, and HSTS only to https", async () => {
  const policy = "content-security-policy";
  const [page, again] = [await send("GET /", { [policy]: "script-src 'nonce-mine'" }), await send("GET /")];
  expect(page.headers[policy]).toMatch(/script-src 'nonce-[\w+/=]{24}' 'strict-dynamic';/);
  expect(page.body[policy]).toBe(page.headers[policy]);
  expect(again.headers[policy]).not.toBe(page.headers[policy]);
  expect((await send("GET /api/v1/approvals")).headers).toMatchObject({
    [policy]: "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; form-action 'none'",
    "x-frame-options": "DENY",
    "strict-transport-security": "max-age=31536000",
  });
  const plain = await openDoor({}, "http://127.0.0.1:7411");
  expect((await plain.send("GET /")).headers).not.toHaveProperty("strict-transport-security");
});

it("answers a wrong method with a problem that names the right ones", async () => {
  expect(await send("GET /api/v1/actions/7/claim")).toMatchObject({
    headers: { allow: "POST, OPTIONS", "content-type": "application/problem+json" },
    body: { status: 405, title: "Method Not Allowed", code: "method_not_allowed" },
  });
  expect((await send("PUT /api/auth/session")).body.code).toBe("method_not_allowed");
  expect((await send("POST /api/v1/grants/preview")).status).toBe(200);
});

it("fails health once told to stop, and closes each connection that it still serves", async () => {
  const door = await openDoor();
  door.stopping.abort();
  expect((await door.send("GET /api/health")).status).toBe(503);
  expect(await door.send("POST /api/v1/actions")).toMatchObject({
    status: 200,
    headers: { connection: "close" },
  });
});

it.each([
  ["COUNTERSIGN_ALLOWED_HOSTS", "https://console.internal"],
  ["COUNTERSIGN_ALLOWED_HOSTS", "*"],
  ["COUNTERSIGN_TRUSTED_PROXIES", "10.0.0.0/33"],
  ["COUNTERSIGN_TRUSTED_PROXIES", "proxy.internal"],
  ["COUNTERSIGN_DRAIN_SECONDS", "5s"],
])("names %s when it is %s", (name, value) => {
  expect(() => readDoorSettings({ [name]: value }, undefined)).toThrow(name);
});
