import { afterAll, beforeAll, expect, it } from "vitest";
import { OPERATOR } from "@/lib/services/auth/actor";
import { type Brokerage, setConnectors, startBrokerage } from "@/test/brokerage";
import { decide, heldAction, setPolicy, withGate } from "@/test/gate";
import { exportReceipt } from "../audit/receipt";
import { claimAction } from "../gate/claim";
import { settleAction } from "../gate/settle";
import { exportHistory } from "./export";

withGate();
let crm: Brokerage;
beforeAll(async () => void (crm = await startBrokerage()));
afterAll(() => crm.stop());

it("keeps what the approver was told apart from a read-back that failed", async () => {
  setConnectors(crm.connectors);
  await setPolicy(crm.policy);
  const cut = { tool: "mcp__crm__set_price", args: { listing: "L-204", price: 430000 } };
  const { agent, person, id } = await heldAction(cut);
  await decide(person, id, "approve");
  await claimAction(agent, id, cut);
  setConnectors("");
  const why = expect.stringContaining("not configured");
  const action = await settleAction(agent, id, { status: "ok" });

  const { chunks } = await exportHistory(OPERATOR, { format: "jsonl" });
  expect(JSON.parse((await chunks.next()).value)).toMatchObject({
    undoAsShown: "full",
    undo: "none",
    undoWhy: why,
  });
  expect(action).toMatchObject({
    undoAsShown: { extent: "full", seconds: 900 },
    undo: { extent: "none", why },
  });
  const entries = (await exportReceipt(OPERATOR, id)).records.map(({ entry }) => JSON.parse(entry));
  expect(entries[0].facts.undo).toBe("full");
  expect(entries.find(({ type }) => type === "action.read_back").facts.extent).toBe("none");
});
