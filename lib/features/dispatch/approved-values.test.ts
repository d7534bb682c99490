import { once } from "node:events";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { undoPlanOf } from "@/lib/actions/undo-plan";
import { parseJson } from "@/lib/core/json/parse";
import { db } from "@/lib/services/db/client";
import { stopping } from "@/lib/services/stopping";
import { connectorTarget } from "@/lib/services/targets/connector-target";
import { setConnectors } from "@/test/brokerage";
import { decide, everythingStored, newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { answer } from "@/test/stand-ins/ledger.mjs";
import { claimAction } from "../gate/claim";
import { proposeAction } from "../gate/propose";
import { revealArguments } from "../gate/reveal";
import { settleAction } from "../gate/settle";
import { serveMcp } from "./serve";

withGate();
const LARGE = "9007199254740993";
const ledger = createServer(async (request, response) => {
  const reply = request.method === "POST" ? answer(await readAll(request)) : "";
  response.writeHead(reply ? 200 : 202, { "content-type": "application/json" }).end(reply);
});
const overHttp = () => `ledger: { mcp: "http://127.0.0.1:${ledger.address().port}" }`;
const overStdio = () =>
  `ledger: { mcp: ${JSON.stringify([process.execPath, resolve("test/stand-ins/ledger.mjs"), "--stdio"])}, read_seconds: 4 }`;
let agent, person;

beforeAll(async () => {
  await once(ledger.listen(0, "127.0.0.1"), "listening");
  person = await newActor("approver");
  await setPolicy(`
hold_seconds: 5
tools:
  - { match: "*pay", score: 6 }
  - match: "*set_parent"
    score: 3
    inspect: { connector: ledger, call: get_account, args: { id: args.id } }
    undo: { connector: ledger, call: set_parent, args: { id: args.id, parent: before.parent } }
  - { match: "*get_account", score: 1 }`);
});
beforeEach(async () => {
  setConnectors(overHttp());
  agent = await newActor("agent");
});
afterAll(() => {
  stopping().abort();
  ledger.close().closeAllConnections();
});

const actions = () => db().action.findMany({ where: { agentId: agent.id }, orderBy: { createdAt: "asc" } });

async function approved(args: string, tool = "mcp__ledger__pay") {
  const body = `{"tool":"${tool}","args":${args}}`;
  const { id, state } = await proposeAction(agent, parseJson(body));
  if (state !== "held") return id;
  await decide(person, id, "approve");
  await claimAction(agent, id, parseJson(body));
  return id;
}

/** The endpoint's answer, as text. */
async function call(name: string, args: string) {
  const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  const message = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`;
  const request = new Request("http://127.0.0.1/api/v1/mcp", { method: "POST", headers });
  return /^data: (.*)/m.exec(await (await serveMcp(agent, request, parseJson(message))).text())[1];
}

const received = async (args: string) => JSON.parse(await call("pay", args)).result.content[0].text;

it.each([
  ['{"account":"00123"}', '{"account":"123","memo":null}', '{"account":"00123"}'],
  ['{"account":"1.10","memo":null}', '{"account":1.1}', '{"account":"1.10","memo":null}'],
  ['{"memo":"null","other":"True"}', '{"memo":null,"other":true}', '{"memo":"null","other":"True"}'],
  ['{"amount":"50","tags":"007"}', '{"amount":50,"tags":["007"]}', '{"amount":50,"tags":["007"]}'],
  ['{"tags":""}', '{"tags":[]}', '{"tags":[]}'],
  [`{"amount":"${LARGE}"}`, '{"amount":9007199254740992}', `{"amount":${LARGE}}`],
  [`{"a":${LARGE},"b":"${LARGE}"}`, `{"a":"${LARGE}","b":${LARGE}}`, `{"a":${LARGE},"b":"${LARGE}"}`],
])("approved as %s and brought as %s, it is sent once as %s", async (shown, brought, sent) => {
  await approved(shown);
  expect(await received(brought)).toBe(sent);
  expect(await actions()).toMatchObject([{ state: "settled", sealedArgs: null }]);
});

it("gives each of two calls that differ only in spelling its own approval", async () => {
  const calls = ['{"account":"00123"}', '{"account":"123"}'];
  for (const args of calls) await approved(args);
  expect([await received(calls[1]), await received(calls[0])]).toEqual(calls.toReversed());
});

it("sends a secret whole, and neither stores it in clear nor shows it after the hold", async () => {
  const id = await approved('{"password":"00918273645"}');
  expect(await outcomeOf(revealArguments(person, id))).toBe("conflict");
  expect(await everythingStored()).not.toContain("918273645");
  expect(await received('{"password":"918273645"}')).toBe('{"password":"00918273645"}');
  expect(await everythingStored()).not.toContain("918273645");
});

describe.each([
  ["HTTP", overHttp],
  ["stdio", overStdio],
])("a number beyond 2^53, over %s", (_over, connectors) => {
  it("keeps its digits and type in a call, in its result and in its undo", async () => {
    setConnectors(connectors());
    const args = `{"id":18446744073709551615,"parent":-${LARGE},"text":"${LARGE}"}`;
    expect(await call("set_parent", args)).toContain(`{"parent":-${LARGE},"asked":${args}}`);
    const { handle } = undoPlanOf((await actions())[0]).kept;
    expect(handle.after.asked).toEqual({ id: "18446744073709551615" });
    expect(await connectorTarget.restore(handle, { id: "undo", maySend: async () => true })).toMatchObject({
      status: "done",
      differences: { items: [{ before: { summary: LARGE }, after: { summary: `-${LARGE}` } }] },
    });
    expect(await call("get_account", "{}")).toContain(`"parent":${LARGE},`);
  });
});

it.each([
  [{ account: "00123" }, { account: "123" }, true],
  [{ account: 123 }, { account: "00123" }, true],
  [{ to: { account: "1.10" } }, { to: { account: "1.1" } }, true],
  [{ account: "A" }, { account: "A", memo: null }, true],
  [{ account: "00123", amount: "19.90", now: "True" }, { account: "00123", amount: 19.9, now: true }, false],
  [
    { tags: "007", ids: '["01", "02"]', memo: "null" },
    { tags: ["007"], ids: ["01", "02"], memo: null },
    false,
  ],
])("released as %j and run as %j: differed is %s", async (shown, args, differed) => {
  const id = await approved(JSON.stringify(shown), "mcp__bank__pay");
  const { discrepancy } = await settleAction(agent, id, { status: "ok", args });
  expect(discrepancy !== undefined).toBe(differed);
  expect(await actions()).toMatchObject([{ sealedArgs: null }]);
});
