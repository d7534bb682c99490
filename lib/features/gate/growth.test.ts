import { randomBytes } from "node:crypto";
import { describe, expect, it } from "vitest";
import { loadShown } from "@/lib/actions/shown";
import { OPERATOR } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { keyedHash } from "@/lib/services/keys";
import { shell, tool } from "@/test/calls";
import { age, decide, eventsOf, heldAction, newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { acknowledgeAlert } from "../alerts/acknowledge";
import { listAlerts } from "../alerts/list";
import { receivePluginEvent } from "../hermes-events/receive";
import { listHistory } from "../history/list";
import { readReceipt } from "../history/receipt";
import { reportOnSelf } from "../posture/adapter-report";
import { startUndo } from "../undo/start";
import { decideAction } from "./decide";
import { freeze, liftFreeze } from "./freeze";
import { proposeAction } from "./propose";
import { settleAction } from "./settle";

withGate();

const write = (content: string) => tool("write_file", { path: "notes.txt", content });
const shownOf = async (id: string) => (await loadShown([{ id, kind: "tool_call" }]))(id);
const noise = (lines: number) =>
  Array.from({ length: lines }, () => randomBytes(5).toString("hex")).join("\n");

async function storedBytes(id: string) {
  const [{ bytes }] = await db().$queryRaw<[{ bytes: number }]>`
    SELECT length(to_jsonb(c)::text)::int AS bytes FROM "AuditContent" c WHERE "eventId" = ${id}::uuid`;
  return bytes;
}

describe("a blocked call", () => {
  const large = write(noise(90_000));

  it("keeps its start and its digest, under a freeze and over the rate", async () => {
    const agent = await newActor("agent");
    await freeze(OPERATOR, { agent: agent.name });
    const frozen = await proposeAction(agent, large);
    await liftFreeze(OPERATOR, { agent: agent.name });
    await db().rateWindow.update({ where: { agentId: agent.id! }, data: { changes: 60 } });
    const limited = await proposeAction(agent, large);
    for (const { id, state } of [frozen, limited]) {
      const { card, steps } = await readReceipt(OPERATOR, id);
      expect(state).toBe("blocked");
      expect(await storedBytes(id)).toBeLessThan(30_000);
      expect(card.display).toContain((large.args.content as string).slice(0, 10));
      expect(card.display).toMatch(/its other [\d,]+ characters were not kept/);
      expect(steps[0]!.facts.digest).toHaveLength(43);
    }
  });

  it.each([
    [
      "arguments",
      tool(
        "sync",
        Object.fromEntries(
          noise(19_000)
            .split("\n")
            .map((key) => [key, null]),
        ),
      ),
    ],
    [
      "findings",
      shell(Array.from({ length: 200 }, () => `rm -r /srv/${randomBytes(200).toString("hex")}`).join(";")),
    ],
  ])("is small however many %s it has", async (_, call) => {
    const agent = await newActor("agent");
    await freeze(OPERATOR, { agent: agent.name });
    const { id, findings } = await proposeAction(agent, call);
    const row = JSON.stringify(await db().action.findUniqueOrThrow({ where: { id } }));
    expect(findings[0]!.rule).toBe("freeze");
    expect(row.length + (await storedBytes(id))).toBeLessThan(30_000);
  });

  it("points at no text that was left out", async () => {
    const { findings, display } = await proposeAction(
      await newActor("agent"),
      shell(`echo ${"😀 ".repeat(6000)}; mkfs.ext4 /dev/sda`),
    );
    expect(findings[0]).toMatchObject({ rule: "overwrite_disk" });
    expect([findings[0]!.span, display.isWellFormed()]).toEqual([undefined, true]);
  });

  it("is only counted once its agent is far over the rate", async () => {
    const agent = await newActor("agent");
    await proposeAction(agent, shell("ls"));
    await db().rateWindow.update({ where: { agentId: agent.id! }, data: { calls: 1199 } });
    const answers = [];
    for (let n = 0; n < 13; n++) answers.push(await proposeAction(agent, shell(`ls ${n}`)));
    const { id } = answers[0]!;
    for (const answer of answers)
      expect(answer).toMatchObject({ id, state: "blocked", retryAfter: expect.any(Number) });
    expect(await db().action.count({ where: { agentId: agent.id! } })).toBe(2);
    expect((await readReceipt(OPERATOR, id)).steps[1]).toMatchObject({ times: 12 });
    expect((await listAlerts(OPERATOR)).find(({ actionId }) => actionId === id)).toMatchObject({
      occurrences: 12,
    });
  });
});

describe("a refusal that is repeated", () => {
  it.each(["decision_refused", "ran_unreleased", "undo_refused"])("is counted: %s", async (type) => {
    const { agent, person, id } = await heldAction();
    const attempts = {
      decision_refused: () => decideAction(person, id, { decision: "approve", nonce: noise(1) }),
      ran_unreleased: () => settleAction(agent, id, { status: "ok" }),
      undo_refused: () => startUndo(person, id),
    };
    await Promise.all(Array.from({ length: 25 }, () => outcomeOf(attempts[type as keyof typeof attempts]())));
    expect(await eventsOf(id)).toEqual(["proposed", type, type]);
    const { steps } = await readReceipt(person, id);
    expect([steps[1]!.times, steps[2]!.facts.times]).toEqual([25, 10]);
  });

  it("raises its alert again once that was acknowledged", async () => {
    const { agent, person, id } = await heldAction();
    const alertAfterTry = async () => {
      await outcomeOf(decideAction(agent, id, { decision: "approve", nonce: "x" }));
      return (await listAlerts(OPERATOR)).find(({ actionId }) => actionId === id)!;
    };
    await alertAfterTry();
    const second = await alertAfterTry();
    await acknowledgeAlert(person, second.id);
    expect([second.occurrences, (await alertAfterTry()).occurrences]).toEqual([2, 1]);
  });
});

describe("a long call", () => {
  it.each([
    write(`${noise(300)}\n  │ a gutter of its own\n`),
    write("one line ".repeat(100)),
    shell(`cat > notes.txt <<'E'\n${noise(300)}\nE`),
    tool("patch", { path: "a.txt", old_string: noise(30), new_string: noise(30) }),
    tool("patch", { path: "a.txt", old_string: "same\n".repeat(40), new_string: "same\n".repeat(41) }),
    tool("mcp_x_get", JSON.parse(`{"__proto__": "${"text ".repeat(50)}"}`)),
  ])("is read back as it was given: %#", async (call) => {
    const { id, display } = await proposeAction(await newActor("agent"), call);
    const shown = await shownOf(id);
    expect([JSON.stringify(shown.args), shown.display]).toEqual([JSON.stringify(call.args), display]);
  });

  it("is found by any of its words, in order among short ones and page by page", async () => {
    await setPolicy("rate_limit: { changes_per_minute: 1000 }");
    const agent = await newActor("agent");
    const wanted = [];
    for (let n = 0; n < 120; n++) {
      const word = n % 3 === 0 ? "zebra 204" : "Zebra-204";
      const { id } = await proposeAction(agent, write(n % 2 ? word : `${noise(400)}\n${word}\n${noise(50)}`));
      if (n % 3 !== 0) wanted.unshift(id);
    }
    const found = [];
    for (let cursor: string | null | undefined; cursor !== null;) {
      const page = await listHistory(OPERATOR, { q: "notes zebra-204", agent: agent.name, cursor });
      found.push(...page.items.map(({ id }) => id));
      cursor = page.next;
    }
    expect(found).toEqual(wanted);
    for (let n = 0; n < 20; n++) expect((await listHistory(OPERATOR, { q: noise(1) })).items).toEqual([]);
  });

  it("is no longer found by its text once that is removed", async () => {
    const { id } = await proposeAction(await newActor("agent"), write(`${noise(400)}\nwalrus`));
    const before = await listHistory(OPERATOR, { q: "walrus" });
    const filters = await db().longText.count();
    await db().auditContent.delete({ where: { eventId: id } });
    expect([before.items.length, (await listHistory(OPERATOR, { q: "walrus" })).items]).toEqual([1, []]);
    expect(await db().longText.count()).toBe(filters - 1);
  });
});

it.each([
  ["keys", Object.fromEntries(Array.from({ length: 20_001 }, (_, n) => [`k${n}`, 1]))],
  ["list items", { rows: Array.from({ length: 2000 }, () => Array(10).fill(0)) }],
])("refuses arguments with too many %s, and records nothing", async (_, args) => {
  const agent = await newActor("agent");
  await expect(proposeAction(agent, tool("mcp_sheet_update", args))).rejects.toMatchObject({
    code: "too_large",
    message: expect.stringContaining("20,000"),
  });
  expect(await db().action.count({ where: { agentId: agent.id! } })).toBe(0);
});

describe("after the clock is set back an hour", () => {
  it("an agent is not kept over its rate", async () => {
    const agent = await newActor("agent");
    await proposeAction(agent, shell("ls"));
    await db().$executeRaw`
      UPDATE "RateWindow" SET "startedAt" = "startedAt" + interval '1 hour', calls = 700 WHERE "agentId" = ${agent.id}::uuid`;
    expect((await proposeAction(agent, shell("ls"))).state).toBe("released");
  });

  it("a hold does not last that hour", async () => {
    const { person, id } = await heldAction();
    await age(id, -3600);
    expect(await outcomeOf(decide(person, id, "approve"))).toBe("expired");
  });
});

it("refuses a flood of reports of calls that skipped the gate, and says so once", async () => {
  const agent = await newActor("agent");
  const report = (id: string) =>
    outcomeOf(
      receivePluginEvent(agent, {
        hook_event_name: "post_tool_call",
        delivery_id: `delivery-${id}`,
        tool_name: "terminal",
        tool_input: { command: "ls" },
        extra: { tool_call_id: id, status: "ok" },
      }),
    );
  const first = await report("1");
  await db().signInThrottle.update({
    where: { key: keyedHash("check", `events ${agent.id}`) },
    data: { attempts: 20_000 },
  });
  const before = await db().auditEvent.count();
  expect([first, await report("2"), await report("3")]).toEqual(["ok", "throttled", "throttled"]);
  expect(await db().auditEvent.count()).toBe(before + 1);
  expect(await listAlerts(OPERATOR)).toContainEqual(
    expect.objectContaining({ type: "agent.reports_refused" }),
  );
});

it("refuses an agent that keeps changing its report on itself, and no other", async () => {
  const [agent, other] = [await newActor("agent"), await newActor("agent")];
  for (let n = 1; n <= 100; n++) await reportOnSelf(agent, { adapter: `mine ${n}` });
  await expect(reportOnSelf(agent, { adapter: "mine 101" })).rejects.toMatchObject({ code: "throttled" });
  await reportOnSelf(agent, { adapter: "mine 100" });
  await reportOnSelf(other, { adapter: "mine 101" });
  expect(await db().auditEvent.count({ where: { type: "agent.reported" } })).toBe(101);
});
