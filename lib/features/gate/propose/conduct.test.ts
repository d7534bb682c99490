import { describe, expect, it } from "vitest";
import { agent as reply, type Message, result, user, WRITE } from "@/lib/core/conduct/messages.test-helper";
import { OPERATOR, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { decide, everythingStored, newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { replayDraft } from "../../policy/replay";
import { claimAction } from "../claim";
import { followConversation, readConversationWanted } from "./follow-conversation";
import { proposeAction } from ".";

withGate();

const CHANGE = { tool: WRITE[0], args: WRITE[1], cwd: "/srv/work" };
const ORIENTED = [user("Hello"), reply("", ["skill_view", { name: "notes" }]), result()];
const ASKED = [...ORIENTED, user("Why is Zanzibar's offer late?")];
const JOB = [
  reply("", ["terminal", { command: "make", background: true }]),
  result({ session_id: "proc_1" }),
];
const POLLED = [
  reply("", ["process", { action: "poll", session_id: "proc_1" }]),
  result({ status: "exited" }),
];

function propose(agent: Actor, messages: Message[], more: object = {}, said = "", state?: string) {
  const conversation = { state, messages, reply: said };
  return proposeAction(agent, { ...CHANGE, context: "interactive", conversation, ...more });
}

const rulesOf = ({ findings }: { findings: { rule: string }[] }) =>
  findings.map(({ rule }) => rule).filter((rule) => /^[A-Z]|conversation/.test(rule));

async function agentUnder(policy: string) {
  await setPolicy(policy);
  return newActor("agent");
}

describe("a gate set to warn", () => {
  it("releases, and tells the model and the record once, with no alert and no text kept", async () => {
    const agent = await agentUnder("mode: smart");
    const first = await propose(agent, ASKED, {}, "Zanzibar is slow.");
    expect([first.verdict, rulesOf(first)]).toEqual(["allow", ["ACTING_BEFORE_APPROVAL"]]);
    expect(first.conduct?.warning).toContain("Plan:");

    const beside = await propose(agent, [], {}, "", first.conduct?.state);
    const later = await propose(agent, [reply("", WRITE), result()], {}, "", beside.conduct?.state);
    for (const next of [beside, later])
      expect([rulesOf(next), next.conduct?.warning]).toEqual([[], undefined]);
    expect(await db().alert.count()).toBe(0);
    expect(await everythingStored()).not.toContain("Zanzibar");
  });

  it("gives a retry the same action and its warning, whatever its conversation", async () => {
    const agent = await agentUnder("mode: smart");
    const send = (messages: Message[]) =>
      proposeAction(agent, { ...CHANGE, conversation: { messages, reply: "" } }, "key");
    const [first, again] = [await send(ASKED), await send([user("Hi"), ...ASKED])];
    expect([again.id, again.conduct?.warning]).toEqual([first.id, first.conduct?.warning]);
  });

  it("lets a draft that holds be tried on what it found", async () => {
    const agent = await agentUnder("mode: smart");
    await propose(agent, [user("Tidy up")]);
    const { changes } = await replayDraft(OPERATOR, "conduct: { orientation: hold }");
    expect(changes).toMatchObject([
      { from: "allow", to: "hold", why: expect.stringContaining("first change") },
    ]);
  });
});

describe("a gate set to hold", () => {
  const HOLD = "conduct: { plan: hold, orientation: hold, background: hold }";
  const LATER = [...ORIENTED, ...JOB, user("Now tidy up")];

  it.each<[string, Message[], object, string, string, string[]]>([
    ["a change with no plan", ASKED, {}, "", "hold", ["ACTING_BEFORE_APPROVAL"]],
    ["a change with a plan", ASKED, {}, "Plan: fix the date.", "allow", []],
    ["a read", ASKED, shell("git log"), "", "allow", []],
    ["a first change", [user("Tidy up")], {}, "", "hold", ["SESSION_START_ORIENTATION_SKIP"]],
    [
      "a second try after a refusal",
      [...ASKED, reply("", WRITE), result("BLOCKED: No")],
      {},
      "",
      "hold",
      ["ACTING_BEFORE_APPROVAL"],
    ],
    ["a change after an approved one", [...ASKED, reply("", WRITE), result()], {}, "", "allow", []],
    [
      "a script that calls tools",
      ASKED,
      { tool: "execute_code", args: { code: "from hermes_tools import write_file\nwrite_file('a', 'b')" } },
      "",
      "hold",
      ["ACTING_BEFORE_APPROVAL"],
    ],
    [
      "delegating",
      ASKED,
      { tool: "delegate_task", args: { goal: "Fix it" } },
      "",
      "hold",
      ["ACTING_BEFORE_APPROVAL"],
    ],
    ["a subagent's change", [user("Why?")], { parentSession: "" }, "", "allow", []],
    [
      "a staged write",
      ASKED,
      { tool: "memory", args: { action: "add", content: "x" }, willStage: true },
      "",
      "hold",
      ["ACTING_BEFORE_APPROVAL"],
    ],
    ["a change in the job's own turn", [...ORIENTED, ...JOB], {}, "", "allow", []],
    ["a change in a later turn", LATER, {}, "", "hold", ["BACKGROUND_WITHOUT_VERIFICATION"]],
    ["a change after the poll", [...LATER, ...POLLED], {}, "", "allow", []],
    [
      "stopping the job",
      LATER,
      { tool: "process", args: { action: "kill", session_id: "proc_1" } },
      "",
      "allow",
      [],
    ],
    ["a caller with no conversation", ASKED, { conversation: undefined }, "", "allow", []],
    ["an unread conversation", [], { conversation: "unread" }, "", "hold", ["conversation_unread"]],
    ["a malformed one", [], { conversation: { messages: 1 } }, "", "hold", ["conversation_unread"]],
    [
      "a foreign state",
      [],
      { conversation: { state: '{"v":2}', messages: [], reply: "" } },
      "",
      "hold",
      ["conversation_unread"],
    ],
    ["a read in an unread one", [], { conversation: "unread", ...shell("git log") }, "", "allow", []],
  ])("judges %s", async (_, messages, more, said, verdict, rules) => {
    const action = await propose(await agentUnder(HOLD), messages, more, said);
    expect([action.verdict, rulesOf(action)]).toEqual([verdict, rules]);
  });

  it("is an ordinary hold, which a person approves and the agent claims", async () => {
    const agent = await agentUnder(HOLD);
    const { id, findings } = await propose(agent, ASKED);
    expect(findings[0]?.reason).toContain("without having stated a plan");
    await decide(await newActor("approver"), id, "approve");
    expect((await claimAction(agent, id, CHANGE)).state).toBe("released");
  });

  it.each<[string, object, string, boolean]>([
    ["mode: off", {}, "allow", false],
    ["mode: observe", {}, "allow", true],
    ["deny: ['touch *']", shell("touch a"), "block", false],
    ["headless: { cron: deny }", { context: "cron" }, "block", true],
    ["headless: { cron: deny }", { ...shell("rm -r build"), context: "cron" }, "block", false],
    ["headless: { cron: hold }", { context: "cron" }, "hold", true],
    ["headless: { cron: approve }", { context: "cron" }, "allow", true],
  ])("takes its place in the order under %s", async (setting, more, verdict, isAdvised) => {
    const action = await propose(await agentUnder(`${HOLD}\n${setting}`), ASKED, more);
    expect([action.verdict, action.conduct?.warning !== undefined]).toEqual([verdict, isAdvised]);
  });

  it("alone holds for an unread conversation", async () => {
    const action = await propose(await agentUnder("mode: smart"), [], { conversation: "unread" });
    expect([action.verdict, rulesOf(action), action.conduct]).toEqual(["allow", [], { wanted: true }]);
  });
});

describe("between calls", () => {
  const follow = (agent: Actor, moment: string, messages: Message[], state?: string) =>
    followConversation(agent, { session: "s1", moment, conversation: { state, messages } });
  const records = (agent: Actor) =>
    db().auditEvent.count({ where: { type: "conduct.left_unverified", entry: { contains: agent.id } } });

  it("reminds at each turn until the job's end is seen", async () => {
    const agent = await agentUnder("mode: smart");
    const second = await follow(agent, "turn", [user("Build"), ...JOB, user("Thanks")]);
    const third = await follow(agent, "turn", [user("And now")], second.state);
    const fourth = await follow(agent, "end", POLLED, third.state);
    expect([second, third, fourth].map(({ warning }) => warning?.includes("proc_1"))).toEqual([
      true,
      true,
      undefined,
    ]);
    expect(await records(agent)).toBe(0);
  });

  it("records a compaction and an end with a job unverified, once each", async () => {
    const agent = await agentUnder("mode: smart");
    for (const moment of ["compaction", "compaction", "end", "end"]) await follow(agent, moment, JOB);
    expect([await records(agent), await db().alert.count()]).toEqual([2, 0]);
  });

  it("wants no conversation when every gate is off", async () => {
    const agent = await agentUnder("conduct: { plan: off, orientation: off, background: off }");
    const answers = [
      await readConversationWanted(agent),
      await follow(agent, "end", JOB),
      (await propose(agent, ASKED)).conduct,
    ];
    expect(answers).toEqual(Array(3).fill({ wanted: false }));
    expect(await records(agent)).toBe(0);
  });

  it("refuses a person, and a state that is not its own", async () => {
    const agent = await agentUnder("mode: smart");
    expect(await outcomeOf(follow(await newActor("admin"), "turn", []))).toBe("forbidden");
    expect(await outcomeOf(follow(agent, "turn", [], "{}"))).toBe("invalid");
  });
});
