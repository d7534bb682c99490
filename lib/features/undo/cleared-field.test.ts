import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, it } from "vitest";
import { setConnectors } from "@/test/brokerage";
import { tool } from "@/test/calls";
import { newActor, setPolicy, withGate } from "@/test/gate";
import { proposeAction } from "../gate/propose";
import { settleAction } from "../gate/settle";

withGate();
let record;
const crm = createServer((_, response) =>
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(record)),
);
beforeAll(async () => {
  await once(crm.listen(0, "127.0.0.1"), "listening");
  setConnectors(`crm: { http: "http://127.0.0.1:${crm.address().port}" }`);
  await setPolicy(`
tools:
  - match: "*set_stage"
    score: 3
    inspect: { connector: crm, call: "GET /deals/{args.id}" }
    undo: { connector: crm, call: "PATCH /deals/{args.id}", args: { stage: before.stage } }`);
});
afterAll(() => crm.close().closeAllConnections());

const CLEARED = "It cleared owner, which the undo does not put back.";

it.each([
  [{ stage: "won", owner: "Dana" }, { extent: "full" }],
  [
    { stage: "won", owner: null },
    { extent: "partial", why: CLEARED },
  ],
  [{ stage: "won" }, { extent: "partial", why: CLEARED }],
  [{ stage: "open" }, { extent: "none", why: CLEARED }],
])("a call shown as fully undoable that leaves %j ends with the undo %j", async (after, undo) => {
  record = { stage: "open", owner: "Dana" };
  const agent = await newActor("agent");
  const { id } = await proposeAction(agent, tool("mcp__crm__set_stage", { id: "7", stage: "won" }));
  record = after;
  expect(await settleAction(agent, id, { status: "ok" })).toMatchObject({
    undoAsShown: { extent: "full" },
    undo,
  });
});
