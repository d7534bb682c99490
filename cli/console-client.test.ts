import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type RequestListener, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { runCli } from "@/test/cli";
import { ConsoleClient, openConsole } from "./console-client";

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

const echo: RequestListener = async (request, response) =>
  response.end(
    JSON.stringify({ path: request.url, as: request.headers.authorization, body: await text(request) }),
  );

it.each(["", "/", "/api/v1/"])("calls under /api/v1 when the address ends in '%s'", async (ending) => {
  const { url } = await serve(echo);
  expect(await new ConsoleClient(url + ending, "abc\n").request("POST", "/tokens", { name: "é" })).toEqual({
    path: "/api/v1/tokens",
    as: "Bearer abc",
    body: '{"name":"é"}',
  });
});

it("calls as the operator of a data folder, and only at that folder's address", async () => {
  const { url } = await serve(echo);
  const data = mkdtempSync(join(tmpdir(), "countersign-client-"));
  onTestFinished(() => rmSync(data, { recursive: true }));
  expect(() => openConsole({ data })).toThrow(`No console is running on ${data}.`);
  writeFileSync(join(data, "operator.json"), JSON.stringify({ url, token: "cso_x" }));
  expect(await openConsole({ data }).request("GET", "/approvals")).toMatchObject({ as: "Bearer cso_x" });
  expect(() => openConsole({ data, url })).toThrow("not both");
});

it("says so when the answer is a redirect, another program's, or none", async () => {
  const { server, url } = await serve((request, response) =>
    request.method === "GET" ? response.end("<html>") : response.writeHead(308, { location: "/moved" }).end(),
  );
  const client = new ConsoleClient(url);
  await expect(client.request("GET", "/approvals")).rejects.toThrow("not as a Countersign console does");
  await expect(client.request("POST", "/tokens")).rejects.toThrow("redirects to /moved");
  await once(server.close(), "close");
  await expect(client.request("GET", "/approvals")).rejects.toThrow(`No console answers at ${url}.`);
});

it("prints a problem document as one inert line, and exits 2", async () => {
  const detail = "No\n\u001b[2Jthanks\u202e.";
  const { url } = await serve((_request, response) =>
    response.writeHead(403).end(JSON.stringify({ detail })),
  );
  const { code, stdout, stderr } = await runCli([
    "password",
    "reset",
    "admin",
    "--url",
    url,
    "--token",
    "abc",
  ]);
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toMatch(/^No[^\p{Cc}\p{Cf}]+thanks[^\p{Cc}\p{Cf}]+\.\n$/u);
});

it.each([
  [["nonsense"], "unknown command"],
  [["token", "create", "--name", "a"], "--role"],
  [["token", "create", "--name", "a", "--role", "king"], "role:"],
  [["password", "reset", "a", "--url", "example.com"], "must start with http"],
])("exits 2 for the wrong usage %j", async (args, cause) => {
  expect(await runCli(args)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
});
