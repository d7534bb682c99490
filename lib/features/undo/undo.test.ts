import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { withAction } from "@/lib/actions/transition";
import { wireAction } from "@/lib/actions/wire";
import type { Actor, PersonActor } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { db } from "@/lib/services/db/client";
import { connectorTarget } from "@/lib/services/targets/connector-target";
import { setConnectors, startBrokerage, type Brokerage } from "@/test/brokerage";
import { tool } from "@/test/calls";
import { age, decide, eventsOf, newActor, outcomeOf, setPolicy, stateOf, withGate } from "@/test/gate";
import { newHost } from "@/test/host";
import { expireLeases } from "@/test/leases";
import { claimAction } from "../gate/claim";
import { freeze, liftFreeze } from "../gate/freeze";
import { proposeAction } from "../gate/propose";
import { settleAction } from "../gate/settle";
import { readReceipt } from "../history/receipt";
import { createToken } from "../tokens/create";
import { beginUndo } from "./begin";
import { closeWindows } from "./jobs";
import { compareWithNow, readUndoAttempt } from "./read";
import { resumeUndos, runUndo } from "./run";
import { readSessionUndo, startSessionUndo } from "./session";
import { startRedo, startUndo } from "./start";

withGate();
let crm: Brokerage;
let agent: Actor;
let broker: Actor;

beforeAll(async () => {
  crm = await startBrokerage();
  setConnectors(crm.connectors);
  await setPolicy(crm.policy);
  broker = await newActor("approver");
});
afterAll(() => crm.stop());
beforeEach(async () => {
  agent = await newActor("agent");
  await setPrice(450_000);
});

const setPrice = (price: number) => crm.request("PATCH", "/listings/L-204", { price });
const priceCall = (price: number, more = {}) =>
  tool("mcp__crm__set_price", { listing: "L-204", price }, more);

/** The agent holds the CRM's credential here, and makes the change itself. */
async function changePrice(price: number, more = {}, status = "ok") {
  const call = priceCall(price, more);
  const { id, state } = await proposeAction(agent, call);
  if (state === "held") {
    await decide(broker, id, "approve");
    await claimAction(agent, id, call);
  }
  await setPrice(price);
  await settleAction(agent, id, { status });
  return id;
}

const ended = (undoId: string) =>
  vi.waitUntil(
    async () => {
      const attempt = await readUndoAttempt(broker, undoId);
      return attempt.status !== "running" && attempt;
    },
    { timeout: 30_000, interval: 20 },
  );
const undo = async (id: string) => ended(await startUndo(broker, id));

describe("an undo", () => {
  it("is promised before the decision, puts the record back, and is linked both ways in the log", async () => {
    const id = await changePrice(430_000);
    const { card } = await readReceipt(broker, id);
    expect(card.undoAsShown).toEqual({ extent: "full", seconds: 900 });
    expect(card.restores).toBe("Undo sets price back to 450,000.");
    const { endedAt } = await db().action.findUniqueOrThrow({ where: { id } });
    expect(Date.parse(card.undoUntil!) - endedAt!.getTime()).toBe(900_000);

    const undoId = await startUndo(broker, id, { reason: "Wrong listing" });
    expect(await ended(undoId)).toMatchObject({ status: "done" });
    expect([await crm.price("L-204"), await stateOf(id)]).toEqual([450_000, "undone"]);
    expect((await eventsOf(id)).slice(-4)).toEqual(["settled", "read_back", "undo_started", "undone"]);
    const events = await db().auditEvent.findMany({ where: { entry: { contains: `"undo":"${undoId}"` } } });
    expect(events.map(({ actionId }) => actionId)).toEqual([id, id]);
    await age(id, 1000);
    await closeWindows();
    expect(await db().action.findUnique({ where: { id } })).toMatchObject({ sealedUndo: null });
  });

  it("that set a field back can be taken back in turn, but not over someone else's edit", async () => {
    const id = await changePrice(430_000);
    const { id: undoId } = await undo(id);
    await setPrice(440_000);
    expect((await ended(await startRedo(broker, undoId))).status).toBe("conflict");
    expect([await crm.price("L-204"), await stateOf(id)]).toEqual([440_000, "undone"]);
    await setPrice(450_000);
    expect((await ended(await startRedo(broker, undoId))).status).toBe("done");
    expect([await crm.price("L-204"), await stateOf(id)]).toEqual([430_000, "settled"]);
  });

  it("rollback-clobber: stops at someone else's later edit, shows all three, and can be tried again", async () => {
    const id = await changePrice(430_000);
    await setPrice(440_000);
    await age(id, 600);
    expect((await compareWithNow(broker, id)).conflicts).toBe(1);
    const { status, differences } = await undo(id);
    expect(status).toBe("conflict");
    const { before, after, now } = differences!.items[0]!;
    expect([before, after, now].map((side) => side?.summary)).toEqual(["450,000", "430,000", "440,000"]);
    expect(await crm.price("L-204")).toBe(440_000);
    expect(await wireAction(id)).toMatchObject({
      state: "settled",
      reason: expect.stringContaining("later change to price"),
    });

    await setPrice(430_000);
    expect((await undo(id)).status).toBe("done");
  });

  it("runs once, however many ask at once", async () => {
    const id = await changePrice(430_000);
    const sent = (await crm.changes()).length;
    const answers = await Promise.all(Array.from({ length: 8 }, () => outcomeOf(startUndo(broker, id))));
    expect(answers.sort()).toEqual([...Array(7).fill("conflict"), "ok"]);
    await vi.waitUntil(async () => (await stateOf(id)) === "undone", { timeout: 30_000 });
    expect(await outcomeOf(startUndo(broker, id))).toBe("conflict");
    expect((await crm.changes()).length).toBe(sent + 1);
  });

  it("is sent once when its lease runs out under a slow replica, and another takes it up", async () => {
    const id = await changePrice(460_000);
    const undoId = await withAction(id, (locked) => beginUndo(locked, broker as PersonActor, {}));
    const sent = (await crm.changes()).length;
    // The slow one has found no conflict, and stalls just before it would send.
    const { compare } = connectorTarget;
    const stalled = vi.spyOn(connectorTarget, "compare").mockImplementationOnce(async (handle) => {
      const compared = await compare(handle);
      await expireLeases();
      await resumeUndos();
      await ended(undoId);
      return compared;
    });
    await runUndo(undoId);
    expect(stalled).toHaveBeenCalledTimes(2);
    stalled.mockRestore();
    expect([await stateOf(id), (await crm.changes()).length]).toEqual(["undone", sent + 1]);
  });

  it("stays unknown while it cannot be read back, is never sent again, and gives up after an hour", async () => {
    const id = await changePrice(460_000);
    const undoId = await withAction(id, (locked) => beginUndo(locked, broker as PersonActor, {}));
    const sent = (await crm.changes()).length;
    const resume = async (minutes: number) => {
      await db().$executeRaw`
        UPDATE "Undo" SET "sentAt" = now(),
          "createdAt" = now() - make_interval(mins => ${minutes}::int) WHERE id = ${undoId}::uuid`;
      await expireLeases();
      await runUndo(undoId);
      return [(await readUndoAttempt(broker, undoId)).status, await stateOf(id)];
    };
    expect(await resume(1)).toEqual(["unknown", "reversing"]);
    expect(await resume(61)).toEqual(["failed", "settled"]);
    expect((await wireAction(id)).reason).toContain("Check it by hand");
    expect((await crm.changes()).length).toBe(sent);
  });

  it("is refused after the window, when what it needed is dropped", async () => {
    const id = await changePrice(460_000);
    await age(id, 901);
    expect(await outcomeOf(startUndo(broker, id))).toBe("expired");
    await closeWindows();
    expect(await db().action.findUnique({ where: { id } })).toMatchObject({ sealedUndo: null });
    expect(await outcomeOf(startUndo(broker, id))).toBe("expired");
    expect(await crm.price("L-204")).toBe(460_000);
  });

  it("is refused to an auditor and to the agent, and works during a freeze", async () => {
    const id = await changePrice(460_000);
    const [auditor, lead] = [await newActor("auditor"), await newActor("security")];
    for (const actor of [auditor, agent]) expect(await outcomeOf(startUndo(actor, id))).toBe("forbidden");
    expect(await outcomeOf(compareWithNow(auditor, id))).toBe("forbidden");
    expect((await eventsOf(id)).at(-1)).toBe("undo_refused");
    await freeze(lead, {});
    expect((await undo(id)).status).toBe("done");
    await liftFreeze(lead);
  });

  it("takes back what a failed call changed, and leaves it failed when it stops", async () => {
    const id = await changePrice(460_000, {}, "error");
    await setPrice(470_000);
    expect([(await undo(id)).status, await stateOf(id)]).toEqual(["conflict", "failed"]);
    await setPrice(460_000);
    expect([(await undo(id)).status, await crm.price("L-204")]).toEqual(["done", 450_000]);
  });

  it("is not offered for a call that changed nothing, ran with other arguments, or sent a message", async () => {
    const idle = await proposeAction(agent, priceCall(460_000));
    expect((await settleAction(agent, idle.id, { status: "ok" })).undo?.why).toContain("nothing");

    const other = await proposeAction(agent, priceCall(461_000));
    await setPrice(999_000);
    await settleAction(agent, other.id, { status: "ok", args: priceCall(999_000).args });

    const call = tool("mcp_mail_send", { to: "buyer@example.com", subject: "Revised offer" });
    const mail = await proposeAction(agent, call);
    expect(mail.undo).toEqual({ extent: "none", why: expect.stringContaining("cannot be recalled") });
    await decide(broker, mail.id, "approve");
    await claimAction(agent, mail.id, call);
    await settleAction(agent, mail.id, { status: "ok" });

    for (const { id } of [idle, other, mail])
      expect([(await wireAction(id)).undoUntil, await outcomeOf(startUndo(broker, id))]).toEqual([
        null,
        "conflict",
      ]);
  });
});

describe("a session's changes", () => {
  const walked = (session: string) =>
    vi.waitUntil(
      async () => {
        const walk = await readSessionUndo(broker, { agent: agent.name, session });
        return walk.latest?.status !== "running" && walk;
      },
      { timeout: 30_000, interval: 20 },
    );

  it("are walked back newest first, subagents' at any depth too, and no other session's", async () => {
    const elsewhere = await changePrice(455_000, { session: "other" });
    await changePrice(460_000, { session: "s1" });
    await changePrice(470_000, { session: "child", parentSession: "s1" });
    await changePrice(475_000, { session: "grandchild", parentSession: "child" });
    await changePrice(480_000, { session: "s1" });
    await startSessionUndo(broker, { agent: agent.name, session: "s1" });
    expect(await walked("s1")).toMatchObject({ total: 0, latest: { status: "done" } });
    expect([await crm.price("L-204"), await stateOf(elsewhere)]).toEqual([455_000, "settled"]);
  });

  it("stop at the first conflict", async () => {
    const oldest = await changePrice(460_000, { session: "s2" });
    const middle = await changePrice(470_000, { session: "s2" });
    await setPrice(475_000);
    const newest = await changePrice(480_000, { session: "s2" });
    await startSessionUndo(broker, { agent: agent.name, session: "s2" });
    expect((await walked("s2")).latest).toMatchObject({ actionId: middle, status: "conflict" });
    expect(await Promise.all([oldest, middle, newest].map(stateOf))).toEqual([
      "settled",
      "settled",
      "undone",
    ]);
    expect([await crm.price("L-204"), await db().undo.count({ where: { actionId: oldest } })]).toEqual([
      475_000, 0,
    ]);
  });
});

describe("the inspected record", () => {
  it("voids an approval if it changed before the claim", async () => {
    const call = priceCall(430_000);
    const { id } = await proposeAction(agent, call);
    await decide(broker, id, "approve");
    await setPrice(900_000);
    await expect(claimAction(agent, id, call)).rejects.toThrow("The record changed after it was shown");
    expect(await stateOf(id)).toBe("cancelled");
  });

  it("is shown with the entries of the agent's memory that mention it", async () => {
    const { token } = await createToken(await newActor("admin"), { role: "agent", name: "remembers" });
    const memory = [
      "The seller of l-204 will not go below 440,000.",
      "L-2041 has a pool.",
      "Lunch is at noon.",
    ];
    await (await newHost(token)).report([], { "memories/MEMORY.md": memory.join("\n§\n") });
    const { id } = await proposeAction(await authenticate(token), priceCall(430_000));
    const { card } = await readReceipt(broker, id);
    expect(card.memory).toEqual([memory[0]]);
    expect(card.fields).toContainEqual({ name: "price", before: "450,000", after: "430,000" });
  });
});
