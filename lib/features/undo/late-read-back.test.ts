import { afterAll, beforeAll, beforeEach, expect, it, vi } from "vitest";
import { wireAction } from "@/lib/actions/wire";
import { doubtfulField } from "@/lib/core/connectors/authorship";
import { SYSTEM } from "@/lib/services/auth/actor";
import { companionTarget } from "@/lib/jobs/companion-target";
import { setConnectors, startBrokerage } from "@/test/brokerage";
import { tool } from "@/test/calls";
import { age, decide, newActor, setPolicy, stateOf, withGate } from "@/test/gate";
import { claimAction } from "../gate/claim";
import { proposeAction } from "../gate/propose";
import { recordOutcome, settleAction } from "../gate/settle";
import { startUndo } from "./start";

withGate();
let crm, broker;
beforeAll(async () => {
  crm = await startBrokerage();
  setConnectors(crm.connectors);
  await setPolicy(crm.policy);
  broker = await newActor("approver");
});
afterAll(() => crm.stop());

const setPrice = (price) => crm.request("PATCH", "/listings/L-204", { price });
beforeEach(() => setPrice(450_000));

/** The record shows `found` when the outcome comes, that many seconds after the release. */
async function released(found, seconds) {
  const [agent, call] = [
    await newActor("agent"),
    tool("mcp__crm__set_price", { listing: "L-204", price: 430_000 }),
  ];
  const { id } = await proposeAction(agent, call);
  await decide(broker, id, "approve");
  await claimAction(agent, id, call);
  await setPrice(found);
  await age(id, seconds);
  return { agent, id };
}

async function cutPrice(found, seconds, ranSeconds?) {
  const { agent, id } = await released(found, seconds);
  // The caller's clock is years out, which must not matter.
  const ran = ranSeconds && {
    from: new Date(0).toISOString(),
    to: new Date(ranSeconds * 1000).toISOString(),
  };
  return settleAction(agent, id, { status: "ok", ran });
}

it.each([0, 600])(
  "offers no undo over a person's edit, with the outcome %i seconds late",
  async (seconds) => {
    expect(await cutPrice(440_000, seconds)).toMatchObject({
      state: "settled",
      undoUntil: null,
      undo: { extent: "none", why: expect.stringMatching(/price.*someone else/) },
    });
  },
);

it("undoes a record that is as the call set it, however late the outcome", async () => {
  const { id } = await cutPrice(430_000, 600);
  await startUndo(broker, id);
  await vi.waitUntil(async () => (await stateOf(id)) === "undone", { timeout: 20_000 });
  expect(await crm.price("L-204")).toBe(450_000);
});

it("takes no snapshot for a plan from the first release, which does not say what its call can do", async () => {
  const handle = { hostId: "", profileId: "", places: [{ path: "/home/agent/project" }] };
  expect(await companionTarget.snapshot(handle)).toEqual({
    ok: false,
    why: expect.stringContaining("upgrade"),
  });
});

it("believes a value that the system adjusted only if it was read as the call ended", async () => {
  expect((await cutPrice(430_000.5, 600, 1)).undo.extent).toBe("none");
  await setPrice(450_000);
  expect((await cutPrice(430_000.5, 600, 601)).undo.extent).toBe("full");
});

it("knows when a call that it sent itself ended, however long after the release it was sent", async () => {
  const { id } = await released(430_000.5, 10);
  const now = new Date().toISOString();
  await recordOutcome(SYSTEM, id, { status: "ok", ran: { from: now, to: now } });
  expect((await wireAction(id)).undo.extent).toBe("full");
});

it.each([
  [{ email: "Lee@Example.com " }, { email: "lee@example.com" }, undefined, undefined],
  [{ fields: { email: null } }, { email: null }, undefined, undefined],
  [{ address: "new@example.com" }, { email: "new@example.com" }, undefined, undefined],
  [{ tag: "hot" }, { tags: ["hot"] }, undefined, "tags"],
  [{ email: "new@example.com" }, { email: "new@example.com", tags: ["theirs"] }, undefined, "tags"],
  [{ email: "new@example.com" }, { email: "theirs@example.com" }, "email", "email"],
])("given %j and finding %j, doubts %s in time and %s late", (args, changed, inTime, late) => {
  const before = { email: "old@example.com", tags: [] };
  const seen = { args, restored: [["email"], ["tags"]], before, after: { ...before, ...changed } };
  expect([true, false].map((when) => doubtfulField(seen, when)?.[0])).toEqual([inTime, late]);
});
