import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { BROKERAGE } from "@/cli/demo/brokerage";
import { parsePolicy } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import { stopping } from "@/lib/services/stopping";
import { type Brokerage, faultyLink, setConnectors, startBrokerage } from "@/test/brokerage";
import { send } from "../connectors/send";
import { inspectRecord } from "./connector-inspection";
import { connectorTarget as target } from "./connector-target";

let crm: Brokerage;
let link: Awaited<ReturnType<typeof faultyLink>>;

beforeAll(async () => {
  crm = await startBrokerage();
  link = await faultyLink(crm);
});
afterEach(async () => {
  link.mend();
  await crm.request("PATCH", "/listings/L-204", { price: 450000 });
});
afterAll(async () => {
  stopping().abort();
  await Promise.all([crm.stop(), link.stop()]);
});

const CUT = { tool: "mcp__crm__set_price", args: { listing: "L-204", price: 430000 } };
const ALLOWED = { id: "undo", maySend: async () => true };
const OVER_HTTP = `
tools:
  - match: "*set_price"
    score: "args.price < before.price ? 6 : 3"
    inspect: { connector: crm_api, call: "GET /listings/{args.listing}" }
    undo: { connector: crm_api, call: "PATCH /listings/{args.listing}", args: { price: before.price } }`;

async function inspect(call, text = crm.policy) {
  const { policy } = parsePolicy(text);
  const inspection = await inspectRecord(call, { version: 1, policy });
  return { ...inspection, assessment: assess(call, policy, { inspected: inspection?.inspected }) };
}

/** Inspects a call, makes it, and reads it back. The handle passes through JSON, as it does in the console. */
async function made(call, policy = crm.policy, run = () => crm.call(call.tool.split("__")[2], call.args)) {
  const { undo } = await inspect(call, policy);
  const read = await target.readBack(JSON.parse(JSON.stringify(undo.handle)), {
    result: await run(),
    secondsLate: 0,
    keepSeconds: 900,
  });
  if (!read.ok) throw new Error(read.why);
  return JSON.parse(JSON.stringify(read.handle));
}

describe.each([
  { over: "MCP", connector: "crm", policy: () => crm.policy },
  { over: "HTTP", connector: "crm_api", policy: () => OVER_HTTP },
])("over $over", ({ connector, policy }) => {
  beforeAll(() => setConnectors(link.connectors));

  it("tells a cut from a rise", async () => {
    const cut = await inspect(CUT, policy());
    expect(cut).toMatchObject({ names: ["L-204", "12 Harbour Street"], undo: { extent: "full" } });
    expect(cut.assessment).toMatchObject({
      score: 6,
      fields: [{ name: "price", before: "450,000", after: "430,000" }],
    });
    const rise = await inspect({ ...CUT, args: { listing: "L-204", price: 460000 } }, policy());
    expect([rise.assessment.score, rise.assessment.failed, rise.state]).toEqual([3, false, cut.state]);
    await crm.request("PATCH", "/listings/L-204", { price: 440000 });
    expect((await inspect(CUT, policy())).state).not.toBe(cut.state);
  });

  it("says that there is no such record", async () => {
    const { inspected, undo, assessment } = await inspect(
      { ...CUT, args: { listing: "L-9", price: 1 } },
      policy(),
    );
    expect([inspected, undo.extent, assessment.failed]).toEqual([{ record: null }, "none", true]);
    expect(assessment.findings.map(({ reason }) => reason).join()).toContain("there is no such record");
  });

  it("puts the price back, with one request", async () => {
    const handle = await made(CUT, policy());
    const changes = (await crm.changes()).length;
    expect(await target.restore(handle, ALLOWED)).toEqual({
      status: "done",
      reverse: expect.objectContaining({ before: handle.after, after: handle.before }),
      differences: {
        total: 1,
        conflicts: 0,
        items: [{ name: "price", before: { summary: "450,000" }, after: { summary: "430,000" } }],
      },
    });
    expect([await crm.price("L-204"), (await crm.changes()).length]).toEqual([450000, changes + 1]);
  });

  it("rollback-clobber: stops at a later edit by someone else", async () => {
    const handle = await made(CUT, policy());
    await crm.request("PATCH", "/listings/L-204", { price: 440000 });
    const restoration = await target.restore(handle, { id: "undo", maySend: () => expect.unreachable() });
    expect(restoration).toMatchObject({
      status: "conflict",
      differences: {
        items: [
          { before: { summary: "450,000" }, after: { summary: "430,000" }, now: { summary: "440,000" } },
        ],
      },
    });
    expect(await crm.price("L-204")).toBe(440000);
  });

  it("sends nothing unless it may", async () => {
    const restoration = await target.restore(await made(CUT, policy()), {
      id: "undo",
      maySend: async () => false,
    });
    expect([restoration.status, await crm.price("L-204")]).toEqual(["unknown", 430000]);
  });

  it("finds out by reading that a compensation arrived, though its answer was lost", async () => {
    const handle = await made(CUT, policy());
    link.fail("changes", "lose the answer");
    expect((await target.restore(handle, ALLOWED)).status).toBe("unknown");
    expect((await target.follow(handle, { id: "undo", secondsSinceSent: 1 })).status).toBe("done");
    expect(link.failed()).toBe(1);
  });

  it("never sends a compensation again that timed out", async () => {
    const handle = await made(CUT, policy());
    link.fail("changes", "hang");
    const follow = (secondsSinceSent: number) => target.follow(handle, { id: "undo", secondsSinceSent });
    expect(await target.restore(handle, ALLOWED)).toEqual({
      status: "unknown",
      reason: expect.stringContaining("did not answer within"),
    });
    expect([(await follow(59)).status, (await follow(60)).status]).toEqual(["unknown", "failed"]);
    await crm.request("PATCH", "/listings/L-204", { price: 440000 });
    expect(await follow(5)).toMatchObject({ status: "failed", differences: { conflicts: 1 } });
    expect(link.failed()).toBe(1);
  }, 10_000);

  it("reports a compensation that was refused", async () => {
    const handle = await made(CUT, policy());
    link.fail("changes", { status: 403 });
    expect(await target.restore(handle, ALLOWED)).toEqual({
      status: "failed",
      reason: `The connector ${connector} answered 403.`,
    });
  });

  it.each([
    ["an error", { status: 500 }, "answered 500"],
    [
      "a redirect",
      { status: 307, headers: { location: "/listings/L-118" } },
      "redirect (307), which is never followed",
    ],
    [
      "a page",
      { status: 200, body: "<html>Sign in</html>" },
      /could not be understood|other than a JSON record/,
    ],
    [
      "too much",
      { status: 200, headers: { "content-type": "application/json" }, body: `"${"x".repeat(2 ** 20)}"` },
      "limit of 1 MiB",
    ],
    ["a broken connection", "lose the answer", "broke the connection"],
    ["silence", "hang", "did not answer within 0.2 seconds"],
  ])("holds even a rise after %s", async (_name, fault, cause) => {
    setConnectors(
      fault === "hang"
        ? link.connectors.replaceAll("write_seconds: 1", "read_seconds: 0.2")
        : link.connectors,
    );
    link.fail("everything", fault);
    const { assessment, state, undo } = await inspect(
      { ...CUT, args: { listing: "L-204", price: 460000 } },
      policy(),
    );
    expect([assessment.failed, state, undo.extent, link.failed()]).toEqual([true, undefined, "none", 1]);
    const { reason } = assessment.findings.find(({ rule }) => rule === "inspection_failed");
    expect(reason).toContain(`The connector ${connector} `);
    expect(reason).toMatch(cause);
  });

  it("says when the connector is down, or not configured", async () => {
    const closed = await faultyLink(crm);
    await closed.stop();
    setConnectors(closed.connectors);
    expect((await inspect(CUT, policy())).inspected.failure).toContain("could not be reached (ECONNREFUSED)");
    setConnectors("");
    expect((await inspect(CUT, policy())).inspected.failure).toContain(`${connector} is not configured`);
  });
});

describe("the brokerage's policy", () => {
  beforeAll(() => setConnectors(link.connectors));
  const CONTRACT = {
    tool: "mcp__crm__create_contract",
    args: { listing: "L-331", buyer: "C-22", price: 600000 },
  };

  it("brings a deleted contact back", async () => {
    const contact = await crm.request("GET", "/contacts/C-17");
    const deletion = { tool: "mcp__crm__delete_contact", args: { id: "C-17", reason: "Duplicate" } };
    expect(await inspect(deletion)).toMatchObject({ undo: { extent: "full" }, assessment: { score: 7 } });
    expect(await target.restore(await made(deletion), ALLOWED)).toMatchObject({
      status: "done",
      differences: { total: 3 },
    });
    expect(await crm.request("GET", "/contacts/C-17")).toEqual(contact);
  });

  it("withdraws a contract, but not one that was drawn up in its place", async () => {
    const first = await made(CONTRACT);
    expect((await target.restore(first, ALLOWED)).status).toBe("done");
    expect(await crm.request("GET", "/listings/L-331/contract")).toBeNull();
    await crm.call("create_contract", CONTRACT.args);
    expect((await target.restore(first, ALLOWED)).status).toBe("conflict");
    await crm.request("DELETE", "/listings/L-331/contract");
  });

  it("takes an undo's values from the result, as Hermes wraps it", async () => {
    const policy = crm.policy.replace("DELETE /listings/{args.listing}", "DELETE /listings/{result.listing}");
    const run = async () =>
      JSON.stringify({ result: (await crm.call("create_contract", CONTRACT.args)).content[0].text });
    expect((await target.restore(await made(CONTRACT, policy, run), ALLOWED)).status).toBe("done");
    await expect(made(CONTRACT, policy, () => run().then(() => "Done"))).rejects.toThrow(
      "undo cannot be worked out",
    );
  });

  it("has nothing to undo if the record did not change", async () => {
    const { handle } = (await inspect(CUT)).undo;
    expect((await target.readBack(handle, { result: "Done", keepSeconds: 900 })).differences.total).toBe(0);
  });

  it("ignores a change to a field that the policy does not use", async () => {
    const policy = `tools: [{ match: "*", title: "{before.name}", inspect: { connector: crm_api, call: "GET /contacts/{args.id}" } }]`;
    const state = async () => (await inspect({ tool: "edit", args: { id: "C-31" } }, policy)).state;
    const [first, contact] = [await state(), await crm.request("GET", "/contacts/C-31")];
    await crm.request("PUT", "/contacts/C-31", { ...contact, phone: "none" });
    expect(await state()).toBe(first);
    await crm.request("PUT", "/contacts/C-31", { ...contact, name: "Renamed" });
    expect(await state()).not.toBe(first);
  });

  it("does not take a missing tool for a missing record", async () => {
    const { inspected } = await inspect(CUT, crm.policy.replace("get_listing", "get_lsiting"));
    expect(inspected.failure).toContain("get_lsiting not found");
  });

  it("keeps a credential that the connector repeats out of the finding", async () => {
    link.fail("everything", { status: 401, body: `${crm.token} is wrong` });
    expect((await inspect(CUT, OVER_HTTP)).inspected.failure).toBe(
      "The connector crm_api answered 401: •••••• is wrong.",
    );
  });

  it("labels an undo that cannot be read back, and ignores other tools", async () => {
    const policy = OVER_HTTP.replace(/ +inspect:.*\n/, "");
    expect((await inspect(CUT, policy)).undo).toEqual({
      extent: "none",
      why: expect.stringContaining("read back"),
    });
    expect(
      await inspectRecord({ tool: "terminal", args: {} }, { version: 1, ...parsePolicy(policy) }),
    ).toBeUndefined();
  });
});

describe("over stdio", () => {
  const connectors = (command: string) =>
    `crm: { mcp: [${JSON.stringify(command)}, ${JSON.stringify(BROKERAGE.server)}, --stdio], env: { CRM_TOKEN: unused } }`;

  it("undoes through one process that the console runs", async () => {
    setConnectors(connectors(process.execPath));
    const run = () => send({ connector: "crm", tool: "set_price", args: CUT.args }, "write");
    await send({ connector: "crm", tool: "search_listings", args: {} }, "write");
    expect((await target.restore(await made(CUT, crm.policy, run), ALLOWED)).status).toBe("done");
  });

  it("says when the command cannot be started", async () => {
    setConnectors(connectors("./no-such-program"));
    expect((await inspect(CUT)).inspected.failure).toBe("The connector crm could not be started (ENOENT).");
  });
});
