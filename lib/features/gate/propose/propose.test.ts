import { afterEach, describe, expect, it } from "vitest";
import { liftRejection } from "@/lib/actions/lift-rejection";
import { OPERATOR } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { shell, tool } from "@/test/calls";
import { age, decide, heldAction, newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { listHistory } from "../../history/list";
import { readReceipt } from "../../history/receipt";
import { readInbox } from "../../inbox/read";
import { revokeOwnToken } from "../../tokens/revoke";
import { claimAction } from "../claim";
import { listApprovals } from "../read";
import { settleAction } from "../settle";
import { proposeAction } from ".";

withGate();
afterEach(() => setPolicy("mode: smart"));

const rules = ({ findings }: { findings: { rule: string }[] }) => findings.map(({ rule }) => rule);
const price = (value: number) => tool("crm_update_listing", { listing: "L-204", price: value });

describe("verdicts", () => {
  it.each([
    [shell("ls -la"), "released"],
    [shell("rm -r build"), "held"],
    [shell("docker restart crm"), "held"],
    [shell("psql crm -c 'DROP TABLE leads'"), "held"],
    [tool("mcp_crm_delete_contact", { id: "C-17" }), "held"],
    [tool("frobnicate", {}), "held"],
    [shell("rm -rf /"), "blocked"],
    [shell("cat /srv/console-data/secret"), "blocked"],
    [shell("rm -r build", { context: "cron" }), "blocked"],
    [shell("rm -r build", { context: null }), "held"],
  ])("%j is %s", async (call, state) => {
    expect((await proposeAction(await newActor("agent"), call)).state).toBe(state);
  });

  it("follow the newest policy, with one agent's own mode", async () => {
    const [sales, other] = [await newActor("agent", "sales"), await newActor("agent")];
    const version = await setPolicy("agents: { sales: { mode: observe } }");
    const observed = await proposeAction(sales, shell("rm -r build"));
    expect([observed.state, (await proposeAction(other, shell("rm -r build"))).state]).toEqual([
      "released",
      "held",
    ]);
    expect((await readReceipt(OPERATOR, observed.id)).card.policyVersion).toBe(version);
    expect((await listHistory(OPERATOR, { show: "observed" })).items).toMatchObject([{ id: observed.id }]);
  });

  it("are refused once the token is revoked, though the caller was known a moment ago", async () => {
    const agent = await newActor("agent");
    await revokeOwnToken(agent);
    expect(await outcomeOf(proposeAction(agent, shell("ls")))).toBe("unauthenticated");
  });
});

describe("idempotency", () => {
  it("wrong-request: parallel calls differ, and a retry does not", async () => {
    const agent = await newActor("agent");
    const remove = (id: string, key: string) =>
      proposeAction(agent, tool("mcp_crm_delete_contact", { id }), key);
    const [first, second, retry] = await Promise.all([
      remove("C-1", "k1"),
      remove("C-2", "k2"),
      remove("C-1", "k1"),
    ]);
    expect(retry.id).toBe(first.id);
    const waiting = (await listApprovals(await newActor("approver"))).items.filter(
      (item) => item.agent === agent.name,
    );
    expect(waiting.map(({ id }) => id).sort()).toEqual([first.id, second.id].sort());
    expect(await outcomeOf(remove("C-3", "k1"))).toBe("key_reused");
  });
});

describe("retry-loop", () => {
  it("refuses a repeat with the earlier reason, asks nobody, and counts it on the original", async () => {
    const { agent, person, id } = await heldAction(price(400_000));
    await decide(person, id, "reject", "The seller has not agreed");
    await age(id, 90);
    const repeat = await proposeAction(agent, price(400_000));
    expect(repeat).toMatchObject({
      state: "blocked",
      reason: expect.stringContaining("The seller has not agreed"),
    });
    expect((await readReceipt(person, id)).card.repeats).toBe(1);
    await age(id, 510);
    expect((await proposeAction(agent, price(400_000))).state).toBe("held");
  });

  it("holds another change to the same subject, whatever its score, and shows the rejection", async () => {
    const { agent, person, id } = await heldAction(price(400_000));
    await decide(person, id, "reject");
    await setPolicy('tools: [{ match: crm_update_listing, score: "3" }]');
    const next = await proposeAction(agent, price(440_000));
    expect(next).toMatchObject({ state: "held", display: expect.stringMatching(/440,?000/) });
    expect(next.findings[0]).toMatchObject({
      rule: "rejected_subject",
      reason: expect.stringContaining("400,000"),
    });
  });

  it("does not let a rejected delete return file by file, but lets reads through", async () => {
    const { agent, person, id } = await heldAction(shell("rm -r exports"));
    await decide(person, id, "reject");
    const stateOf = async (command: string) => (await proposeAction(agent, shell(command))).state;
    expect([
      await stateOf("rm exports/a.csv"),
      await stateOf("ls exports"),
      await stateOf("rm notes.txt"),
    ]).toEqual(["held", "released", "released"]);
  });

  it("lets the person who rejected lift it", async () => {
    const { agent, person, call, id } = await heldAction();
    await decide(person, id, "reject");
    expect(await outcomeOf(liftRejection(await newActor("approver"), id))).toBe("forbidden");
    await liftRejection(person, id);
    expect((await proposeAction(agent, call)).state).toBe("held");
  });

  it("flags a restart loop, and does not run on the old approval", async () => {
    const { agent, person, call, id } = await heldAction(shell("docker restart hermes", { callId: "c1" }));
    await decide(person, id, "approve");
    await claimAction(agent, id, call);
    const again = await proposeAction(agent, call);
    expect(again.state).toBe("held");
    expect(rules(again)).toContain("restart_loop");
    await settleAction(agent, id, { status: "ok" });
    expect(rules(await proposeAction(agent, call))).not.toContain("restart_loop");
  });
});

describe("limits", () => {
  it("counts changes apart from reads, for each agent, and starts again after a minute", async () => {
    await setPolicy("rate_limit: { changes_per_minute: 2, calls_per_minute: 5 }");
    const agent = await newActor("agent");
    const answers = [];
    for (const command of ["touch a", "touch b", "touch c", "ls", "ls", "ls"])
      answers.push(await proposeAction(agent, shell(command)));
    expect(answers.map(({ verdict }) => verdict)).toEqual([
      "allow",
      "allow",
      "block",
      "allow",
      "allow",
      "block",
    ]);
    expect(answers[2]).toMatchObject({ retryAfter: expect.any(Number), findings: [{ rule: "rate_limit" }] });
    expect((await proposeAction(await newActor("agent"), shell("touch a"))).verdict).toBe("allow");
    await db().$executeRaw`UPDATE "RateWindow" SET "startedAt" = "startedAt" - interval '1 minute'`;
    expect((await proposeAction(agent, shell("touch c"))).verdict).toBe("allow");
  });

  it("keeps exactly 200 holds open for one agent, and lists them page by page", async () => {
    await setPolicy("rate_limit: { changes_per_minute: 1000, calls_per_minute: 1000 }");
    const [agent, person] = [await newActor("agent"), await newActor("approver")];
    const answers = await Promise.all(
      Array.from({ length: 210 }, (_, index) => proposeAction(agent, shell(`rm -r d${index}`))),
    );
    const held = answers.filter(({ state }) => state === "held").map(({ id }) => id);
    expect(held).toHaveLength(200);
    expect(answers.find(({ state }) => state === "blocked")?.reason).toContain("200 actions waiting");

    const late = await heldAction();
    const inbox = await readInbox(person);
    expect([inbox.cards.some(({ id }) => id === late.id), inbox.unlisted]).toEqual([true, 160]);

    const first = await listApprovals(person);
    const listed = [...first.items, ...(first.next ? (await listApprovals(person, first.next)).items : [])];
    expect(
      listed
        .filter((item) => item.agent === agent.name)
        .map(({ id }) => id)
        .sort(),
    ).toEqual(held.sort());
  });
});

it("shows a command's other arguments, and leaves a very long one out of the Inbox unread", async () => {
  const { person, id } = await heldAction(
    tool("terminal", { command: "rm -r build", background: true, pty: false }),
  );
  const long = await heldAction(shell(`rm -r ${"a".repeat(50_000)}`));
  const { cards } = await readInbox(person);
  expect(cards.find((card) => card.id === id)?.options).toEqual(["background: true"]);
  expect(cards.find((card) => card.id === long.id)).toMatchObject({ tooLongForList: true, display: "" });
});

describe("a firm boundary", () => {
  it("blocks by tool, curl, script and browser, and leaves nobody anything to approve", async () => {
    await setPolicy(
      'mode: "off"\nboundaries: [{ name: Registry, hosts: ["*.registry.example"], tools: ["*_registry_*"] }]',
    );
    const agent = await newActor("agent");
    const verdict = async (call: object) => (await proposeAction(agent, call)).verdict;
    const click = tool("browser_click", { ref: "e4" }, { session: "s1" });
    expect(await verdict(tool("mcp_land_registry_file", { deed: 1 }))).toBe("block");
    expect(await verdict(shell("curl -d deed=1 https://file.registry.example/new"))).toBe("block");
    expect(
      await verdict(
        tool("execute_code", { code: 'import requests\nrequests.post("https://file.registry.example/new")' }),
      ),
    ).toBe("block");

    const visit = await proposeAction(
      agent,
      tool("browser_navigate", { url: "https://short.example/x" }, { session: "s1" }),
    );
    expect(await verdict(click)).toBe("allow");
    await settleAction(agent, visit.id, {
      status: "ok",
      result: '{"url": "https://file.registry.example/new"}',
    });
    expect([await verdict(click), await verdict({ ...click, session: "s2" })]).toEqual(["block", "allow"]);
  });
});
