import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { OPERATOR } from "@/lib/services/auth/actor";
import { db, gateDb } from "@/lib/services/db/client";
import { keepListening } from "@/lib/services/db/signals";
import { type Brokerage, faultyLink, setConnectors, startBrokerage } from "@/test/brokerage";
import { age, decide, eventsOf, everythingStored, newActor, setPolicy, stateOf, withGate } from "@/test/gate";
import { expireLeases } from "@/test/leases";
import { claimAction } from "../gate/claim";
import { freeze } from "../gate/freeze";
import { proposeAction } from "../gate/propose";
import { settleAction } from "../gate/settle";
import { readPolicy } from "../policy/read";
import { replayDraft } from "../policy/replay";
import { dispatchCall } from "./call";
import { readBackUnanswered } from "./read-back";
import { take } from "./take";
import { findServedTool, listServedTools } from "./tools";

withGate();
const listening = new AbortController();
let crm: Brokerage;
let link: Awaited<ReturnType<typeof faultyLink>>;
let agent, broker, changesBefore: number;

beforeAll(async () => {
  void keepListening(listening.signal);
  crm = await startBrokerage();
  link = await faultyLink(crm);
  await setPolicy(crm.policy);
  broker = await newActor("approver", "broker");
});
beforeEach(async () => {
  setConnectors(link.connectors);
  await crm.request("PATCH", "/listings/L-204", { price: 450000 });
  [agent, changesBefore] = [await newActor("agent"), (await crm.changes()).length];
});
afterEach(() => link.mend());
afterAll(() => listening.abort());
afterAll(() => Promise.all([crm.stop(), link.stop()]));

const [CUT, RISE] = [430000, 460000].map((price) => ({ listing: "L-204", price }));
const sent = async () => (await crm.changes()).length - changesBefore;
const actions = () => db().action.findMany({ where: { agentId: agent.id }, orderBy: { createdAt: "asc" } });
const states = async () => (await actions()).map(({ state }) => state);
const held = () =>
  vi.waitFor(() => db().action.findFirstOrThrow({ where: { agentId: agent.id, state: "held" } }), {
    timeout: 10_000,
    interval: 20,
  });

const caller = (gone = new AbortController().signal) => ({
  agent,
  requestId: 1,
  cameAt: performance.now(),
  gone,
  report() {},
});

async function call(name: string, args: object, gone?: AbortSignal) {
  const { content, isError } = await dispatchCall(caller(gone), name, args);
  return { text: content[0].text, isError };
}

/** What the Hermes plugin does before Hermes calls the endpoint. */
async function releasedByPlugin(args: object, tool = "mcp__countersign__set_price") {
  const asked = { tool, args, cwd: "/work" };
  const { id, state } = await proposeAction(agent, asked);
  if (state === "held") {
    await decide(broker, id, "approve");
    await claimAction(agent, id, asked);
  }
  return id;
}

async function readBackAfter(seconds: number) {
  await db().$executeRaw`
    UPDATE "Dispatch" SET "sentAt" = now() - make_interval(secs => ${seconds}::float8), "checkAt" = now()
    WHERE "checkAt" IS NOT NULL`;
  await expireLeases();
  await Promise.all([readBackUnanswered(), readBackUnanswered()]);
}

describe("the gate", () => {
  it("sends a rise at once, and settles it from the reply", async () => {
    expect(JSON.parse((await call("set_price", RISE)).text).price).toBe(460000);
    const [action] = await actions();
    expect(action).toMatchObject({
      tool: "mcp__crm__set_price",
      state: "settled",
      undoUntil: expect.any(Date),
    });
    expect(await eventsOf(action.id)).toEqual(
      expect.arrayContaining(["proposed", "dispatch.sent", "settled"]),
    );
    expect(await db().dispatch.findUnique({ where: { actionId: action.id } })).toMatchObject({
      checkAt: null,
      sealedCheck: null,
    });
    expect(await everythingStored()).not.toContain(crm.token);
  });

  it("holds a cut for 270 seconds at most, and sends it once approved", async () => {
    const result = call("set_price", CUT);
    const { id, createdAt, expiresAt } = await held();
    expect([+expiresAt - +createdAt <= 270_000, await sent()]).toEqual([true, 0]);
    await decide(broker, id, "approve");
    await result;
    expect([await stateOf(id), await crm.price("L-204"), await sent()]).toEqual(["settled", 430000, 1]);
  }, 20_000);

  it("answers a rejection and a block with ordinary results", async () => {
    const result = call("delete_contact", { id: "C-17" });
    await decide(broker, (await held()).id, "reject", "Still a client");
    expect(await result).toEqual({ text: expect.stringMatching(/^BLOCKED: User denied.*Still a client/) });
    expect(await call("file_court_claim", { contact: "C-31", claim: "Rent" })).toEqual({
      text: expect.stringMatching(/^BLOCKED: .*Courts/),
    });
    expect(await sent()).toBe(0);
  });

  it("passes on the tool's own error, and fails the action", async () => {
    expect(await call("get_contact", { id: "C-0" })).toEqual({ text: "Not found: C-0", isError: true });
    expect(await states()).toEqual(["failed"]);
  });

  it("offers no tool that is only for compensation", async () => {
    const names = (await listServedTools()).map(({ name }) => name);
    expect(names).toContain("set_price");
    expect(names).not.toContain("put_contact");
    for (const name of ["put_contact", "no_such_tool"])
      await expect(call(name, { id: "C-17" })).rejects.toThrow("no tool named");
    expect(await actions()).toEqual([]);
  });

  it("names tools by their connector where there are several, and lists those that answer", async () => {
    setConnectors(`${link.connectors}\nerp: { mcp: [./no-such-program] }`);
    expect((await listServedTools()).map(({ name }) => name)).toContain("crm__set_price");
    expect((await call("crm__get_listing", { listing: "L-204" })).text).toContain("450000");
  });

  it("holds a rise while the connector is down, and says that it was never sent", async () => {
    link.fail("everything", { status: 503 });
    const result = call("set_price", RISE);
    await decide(broker, (await held()).id, "approve");
    expect((await result).text).toMatch(/^FAILED: .*crm answered 503/);
    expect(await states()).toEqual(["failed"]);
  });
});

describe("a call that the plugin has had released", () => {
  it("is sent as that action, whatever Hermes coerced, and its agent's outcome is ignored", async () => {
    const id = await releasedByPlugin({ ...CUT, price: "430000" });
    await call("set_price", CUT);
    await settleAction(agent, id, { status: "error" });
    expect([await states(), await sent()]).toEqual([["settled"], 1]);
  });

  it("is taken by one of several requests", async () => {
    const [id, tool] = [await releasedByPlugin(CUT), await findServedTool("set_price")];
    const takings = await Promise.all([1, 2, 3, 4].map(() => take(caller(), id, tool, CUT)));
    expect(takings.map(({ status }) => status).sort()).toEqual(["gone", "gone", "gone", "taken"]);
    await readBackAfter(61);
  });

  it("is never a built-in tool's, whose outcome may be half way through", async () => {
    const args = { query: "leases" };
    const id = await releasedByPlugin(args, "web_search");
    const namesake = { ...(await findServedTool("set_price")), own: "web_search", listed: "web_search" };
    const query = gateDb.$queryRaw;
    let taking;
    vi.spyOn(gateDb, "$queryRaw").mockImplementationOnce(async (...statement) => {
      const glimpsed = await query(...statement);
      taking = await take(caller(), id, { ...namesake, judged: "mcp__crm__web_search" }, args);
      return glimpsed;
    });
    await settleAction(agent, id, { status: "ok" });
    vi.restoreAllMocks();
    expect([taking, await eventsOf(id)]).toEqual([{ status: "gone" }, ["proposed", "settled"]]);
  });

  it.each([
    ["", "set_price", "mcp__crm__set_price"],
    ["erp: { mcp: [./no-such-program] }", "crm__set_price", "mcp__countersign__crm__set_price"],
  ])("is sent if its server is the connector or the console (%#)", async (another, listed, name) => {
    setConnectors(`${link.connectors}\n${another}`);
    await releasedByPlugin(RISE, name);
    await call(listed, RISE);
    expect([await states(), await sent()]).toEqual([["settled"], 1]);
  });

  it("is not spent here if it was approved for another server, and says what to rename", async () => {
    const id = await releasedByPlugin(CUT, "mcp__staging__set_price");
    for (const { text } of [await call("set_price", CUT), await call("set_price", CUT)])
      expect(text).toMatch(/^BLOCKED: .*as mcp__staging__set_price.*name it crm or countersign/);
    expect([await states(), await sent()]).toEqual([["released"], 0]);
    expect(await eventsOf(id)).toEqual(["proposed", "approved", "claimed", "dispatch.other_server"]);
    expect(await db().alert.count({ where: { message: { contains: "mcp__staging__" } } })).toBe(1);
    // It may really be running on that server, so its agent's word still counts.
    expect(await settleAction(agent, id, { status: "ok" })).toMatchObject({
      state: "settled",
      discrepancy: expect.stringContaining("Nothing was sent to crm"),
    });
  });

  it("fails, and is not done, if its outcome is that refusal", async () => {
    const id = await releasedByPlugin(CUT, "mcp__staging__set_price");
    const outcome = { status: "ok", result: { result: (await call("set_price", CUT)).text } };
    expect(await settleAction(agent, id, outcome)).toMatchObject({ state: "failed" });
    // An adapter sends an outcome again if it got no answer.
    expect(await settleAction(agent, id, outcome)).toMatchObject({ state: "failed" });
  });

  it("is sent beside the same call to another server", async () => {
    await releasedByPlugin(RISE, "mcp__staging__set_price");
    await releasedByPlugin(RISE);
    await call("set_price", RISE);
    expect([await states(), await sent()]).toEqual([["released", "settled"], 1]);
  });

  it("is not sent for a client that has gone, nor proposed anew", async () => {
    await releasedByPlugin(CUT);
    expect((await call("set_price", CUT, AbortSignal.abort())).text).toMatch(/^BLOCKED: .*stopped waiting/);
    expect([await states(), await sent()]).toEqual([["failed"], 0]);
  });

  it("is stopped by a freeze since the release", async () => {
    await releasedByPlugin(CUT);
    await freeze(OPERATOR, { agent: agent.name });
    expect((await call("set_price", CUT)).text).toMatch(/^BLOCKED: .*frozen/);
    expect([await states(), await sent()]).toEqual([["failed", "blocked"], 0]);
  });

  it.each([
    ["for other arguments", () => releasedByPlugin({ ...CUT, price: 440000 }), "released"],
    ["for another tool", () => releasedByPlugin(CUT, "mcp__countersign__get_listing"), "released"],
    ["under a name with no server", () => releasedByPlugin(CUT, "set_price"), "released"],
    ["over a minute ago", async () => age(await releasedByPlugin(CUT), 61), "released"],
    [
      "before the record changed",
      () =>
        releasedByPlugin(CUT)
          .then(() => crm.call("set_price", RISE))
          .then(() => changesBefore++),
      "failed",
    ],
    [
      "under a name that the policy scores lower",
      async () => {
        await setPolicy(
          crm.policy.replace("tools:\n", 'tools:\n  - { match: "mcp__countersign__set_*", score: 1 }\n'),
        );
        onTestFinished(async () => void (await setPolicy(crm.policy)));
        await releasedByPlugin(CUT);
      },
      "failed",
    ],
  ])("does not count if it was released %s", async (_when, release, earlierState) => {
    await release();
    const gone = new AbortController();
    const result = call("set_price", CUT, gone.signal);
    await held();
    gone.abort();
    await result;
    expect([await states(), await sent()]).toEqual([[earlierState, "cancelled"], 0]);
  });
});

describe("a call with no answer", () => {
  it("is unknown until reading back shows it, and can then be undone", async () => {
    link.fail("changes", "lose the answer");
    expect(await call("set_price", RISE)).toEqual({
      text: expect.stringMatching(/^UNKNOWN: .*Do not send it again/),
    });
    expect(await states()).toEqual(["unknown"]);
    await readBackUnanswered();
    expect(await actions()).toMatchObject([{ state: "settled", undoUntil: expect.any(Date) }]);
    expect(await sent()).toBe(1);
  });

  it("fails only after the grace period, and is never sent again", async () => {
    link.fail("changes", "hang");
    await call("set_price", RISE);
    await readBackAfter(50);
    expect(await states()).toEqual(["unknown"]);
    await readBackAfter(61);
    expect([await states(), link.failed(), await sent()]).toEqual([["failed"], 1, 0]);
  });

  it("is read back after its replica died", async () => {
    const id = await releasedByPlugin({ id: "C-22" }, "mcp__countersign__delete_contact");
    await take(caller(), id, await findServedTool("delete_contact"), { id: "C-22" });
    await readBackAfter(20);
    expect(await stateOf(id)).toBe("unknown");
    await crm.call("delete_contact", { id: "C-22" });
    await readBackAfter(30);
    expect(await stateOf(id)).toBe("settled");
  });

  it("is left to a person if someone else has changed the record", async () => {
    link.fail("changes", { status: 504 });
    await call("set_price", RISE);
    await crm.request("PATCH", "/listings/L-204", { price: 455000 });
    await readBackAfter(61);
    const [{ id, state }] = await actions();
    expect([state, (await eventsOf(id)).filter((type) => type === "dispatch.unresolved").length]).toEqual([
      "unknown",
      1,
    ]);
  });
});

it("tells the Policy screen of a missing connector, and of calls that a replay cannot score", async () => {
  await call("set_price", RISE);
  const { needRecord, changes } = await replayDraft(OPERATOR, crm.policy.replace(/"double.*"/, "3"));
  expect(needRecord).toBeGreaterThan(0);
  expect(changes[0].why).toContain("needs the record");
  expect((await readPolicy(OPERATOR)).warnings).toEqual([]);
  setConnectors("");
  expect((await readPolicy(OPERATOR)).warnings[0]).toContain("crm is not configured");
});
