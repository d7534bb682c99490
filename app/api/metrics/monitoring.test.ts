import { once } from "node:events";
import { createServer, request, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it } from "vitest";
import { apiClient, type ApiClient } from "@/test/api";
import { shell } from "@/test/calls";
import { startConsole, type TestConsole } from "@/test/console";
import { createTestDatabase } from "@/test/postgres";

const SCRAPE_TOKEN = "scrape-".repeat(6);
/** In every piece of content that the console is given. */
const PRIVATE = "marmalade";
const [TRACE, PARENT] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];

interface Span {
  name: string;
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  attributes: { key: string; value: object }[];
}

const exported: string[] = [];
const collector = createServer(async (call, answer) => {
  exported.push(await text(call));
  answer.end("{}");
});
let site: TestConsole;
let agent: ApiClient, approver: ApiClient;
let agentToken: string, approverToken: string, approvedId: string;

const scrape = (token = SCRAPE_TOKEN) =>
  fetch(`${site.url}/api/metrics`, { headers: { authorization: `Bearer ${token}` } });
const metrics = async () => (await (await scrape()).text()).split("\n");

beforeAll(async () => {
  await once(collector.listen(0, "127.0.0.1"), "listening");
  site = await startConsole({
    databaseUrl: await createTestDatabase(),
    env: {
      COUNTERSIGN_METRICS_TOKEN: SCRAPE_TOKEN,
      // With NO_COLOR, it makes Node print a warning.
      FORCE_COLOR: undefined,
      COUNTERSIGN_LOG_LEVEL: "debug",
      COUNTERSIGN_DRAIN_SECONDS: "1",
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(collector.address() as AddressInfo).port}`,
    },
  });
  agentToken = await site.token("agent", "sales");
  approverToken = await site.token("approver", `${PRIVATE}@example.com`);
  [agent, approver] = [apiClient(site.url, agentToken), apiClient(site.url, approverToken)];

  const call = { ...shell(`rm -r ${PRIVATE}`), cwd: `/srv/${PRIVATE}`, session: "s-1", callId: "call_1" };
  const held = await agent.call("POST", "/actions", call, { traceparent: `00-${TRACE}-${PARENT}-01` });
  approvedId = held.body.id;
  await approver.decide(approvedId, "approve", PRIVATE);
  await agent.post(`/actions/${approvedId}/claim`, call);
  await agent.post(`/actions/${approvedId}/outcome`, { status: "ok", result: PRIVATE });
  await agent.propose({ ...shell(`ls ${PRIVATE}`), session: `about ${PRIVATE}`, callId: `${PRIVATE}!` });
  await agent.propose(shell(`rm -rf / # ${PRIVATE}`));
  await agent.post("/actions", { tool: PRIVATE });
  await (await fetch(`${site.url}/join/${PRIVATE}?q=${PRIVATE}`)).text();
});

afterAll(async () => {
  await site.stop();
  collector.close();
});

it("counts verdicts, decisions and refusals", async () => {
  expect(await metrics()).toEqual(
    expect.arrayContaining([
      'countersign_verdicts_total{verdict="allow"} 1',
      'countersign_verdicts_total{verdict="hold"} 1',
      'countersign_verdicts_total{verdict="block"} 1',
      'countersign_proposals_refused_total{code="invalid"} 1',
      'countersign_gate_duration_seconds_count{verdict="allow"} 1',
      'countersign_hold_duration_seconds_count{kind="tool_call",outcome="approved"} 1',
      'countersign_transitions_total{transition="settled"} 1',
      'countersign_chore_failures_total{chore="Checking deadlines"} 0',
      "countersign_database_up 1",
      "countersign_open_holds 0",
      expect.stringMatching(/^countersign_seal_lag_seconds [\d.]+$/),
      expect.stringMatching(/^process_resident_memory_bytes \d+$/),
    ]),
  );
});

it("opens metrics only to the scrape token, which opens nothing else", async () => {
  expect((await fetch(`${site.url}/api/metrics`)).status).toBe(401);
  expect((await scrape(approverToken)).status).toBe(401);
  expect((await apiClient(site.url, SCRAPE_TOKEN).get("/approvals")).status).toBe(401);
});

it("on SIGTERM fails health first, answers those who wait, finishes a request in flight and exits 0", async () => {
  const { id } = await agent.propose(shell("rm -r build"));
  const waiting = agent.get(`/actions/${id}?wait=25`);
  await expect
    .poll(metrics, { timeout: 10_000 })
    .toEqual(expect.arrayContaining(["countersign_waiters 1", "countersign_open_holds 1"]));
  const stream = await fetch(`${site.url}/api/v1/approvals/stream`, {
    headers: { authorization: `Bearer ${approverToken}` },
  });
  const slow = request(`${site.url}/api/v1/actions`, {
    method: "POST",
    headers: { authorization: `Bearer ${agentToken}`, expect: "100-continue" },
  });
  await once(slow, "continue");

  const ended = site.kill("SIGTERM");
  await expect.poll(async () => (await fetch(`${site.url}/api/health`)).status).toBe(503);
  expect(await waiting).toMatchObject({ status: 200, body: { state: "held" } });
  expect(await stream.text()).toContain(id);
  const [answer] = (await once(slow.end(JSON.stringify(shell("pwd"))), "response")) as [IncomingMessage];
  expect(JSON.parse(await text(answer))).toMatchObject({ verdict: "allow" });
  expect(await ended).toBe(0);
});

it("has flushed its spans by then, with ids and hashes and no content", () => {
  const spans = exported.flatMap((body) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans as Span[]);
  const facts = ({ attributes }: Span) =>
    Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
  const [gate, hold, whole] = spans.filter((span) => facts(span)["countersign.action.id"] === approvedId);

  expect(gate).toMatchObject({ name: "countersign.gate", traceId: TRACE, parentSpanId: PARENT });
  expect(whole).toMatchObject({ name: "execute_tool terminal", traceId: approvedId.replaceAll("-", "") });
  expect(hold).toMatchObject({
    name: "countersign.hold",
    traceId: whole!.traceId,
    parentSpanId: whole!.spanId,
  });
  expect(facts(whole!)).toMatchObject({
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "terminal",
    "gen_ai.conversation.id": "s-1",
    "countersign.action.digest": facts(gate!)["countersign.action.digest"],
  });
  expect(spans.map((span) => facts(span)["error.type"]).filter(Boolean)).toEqual(["blocked"]);
  // Five proposals, the last of them during the shutdown; one hold and two calls that ended. None of Next's.
  expect(spans).toHaveLength(8);
  expect(exported.join()).not.toMatch(new RegExp(`${PRIVATE}|rm -r|/join|${agentToken}`));
});

it("has logged JSON lines with ids and no content, beside a readable announcement", () => {
  const [announcement, logged] = site.output().split("Stop with Ctrl-C.\n") as [string, string];
  expect(announcement).toContain(`one-time link:\n  ${site.setupUrl}`);
  expect(
    logged
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ level: "info", action: approvedId, from: "held", to: "approved" }),
      expect.objectContaining({ level: "debug", route: "/api/v1/actions/{id}/claim", status: 200 }),
      expect.objectContaining({ msg: "Stopping" }),
    ]),
  );
  expect(logged).not.toMatch(new RegExp(`${PRIVATE}|${agentToken}|"level":"(warn|error)"`));
});
