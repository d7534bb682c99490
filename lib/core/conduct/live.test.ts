import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DEFAULT_POLICY, type Policy } from "../policy";
import { assess } from "../risk/assess";
import { MOST_JOBS, packed } from "./carried";
import { violationsIn } from "./checks";
import { caughtUp, judgeConduct } from "./live";
import { agent, found, type Message, result, type Use, user, WRITE } from "./messages.test-helper";
import { stepsOf } from "./steps";
import { turnsOf } from "./turns";

type Call = { use: Use; answer: object | string };
type Part = { said: string } | { reply: string; calls: Call[] };

const REFUSAL = { error: "BLOCKED: Action not run." };
const policy: Policy = {
  ...DEFAULT_POLICY,
  conduct: { plan: "hold", orientation: "hold", background: "warn" },
};

const jobId = fc.constantFrom("proc_a", "proc_b", "proc_c");
const call: fc.Arbitrary<Call> = fc.oneof(
  fc.record({
    use: fc.constantFrom<Use>(
      WRITE,
      ["memory", { action: "add", target: "memory", content: "x" }],
      ["terminal", { command: "git log" }],
      ["read_file", { path: "SOUL.md" }],
      ["skill_view", { name: "notes" }],
      ["clarify", { question: "Which?" }],
    ),
    answer: fc.constantFrom<Call["answer"]>("ok", { success: true }, REFUSAL),
  }),
  jobId.map((id): Call => ({
    use: ["terminal", { command: "make", background: true }],
    answer: { session_id: id },
  })),
  fc.tuple(jobId, fc.constantFrom("running", "exited", "not_found")).map(([id, status]): Call => ({
    use: ["process", { action: "poll", session_id: id }],
    answer: { status },
  })),
);
const part: fc.Arbitrary<Part> = fc.oneof(
  fc.record({
    said: fc.constantFrom(
      "Why is it slow?",
      "Fix it",
      "No, stop",
      "[IMPORTANT: Background process proc_a exited",
    ),
  }),
  {
    weight: 2,
    arbitrary: fc.record({
      reply: fc.constantFrom("", "Looking.", "Plan: fix it", "Should I go on?"),
      calls: fc.array(call, { maxLength: 3 }),
    }),
  },
);

function messagesOf(each: Part): Message[] {
  if ("said" in each) return [user(each.said)];
  const uses = each.calls.map(({ use }) => use);
  return [agent(each.reply, ...uses), ...each.calls.map(({ answer }, index) => result(answer, index))];
}

/** Goes through a conversation as an adapter does, sending only what is new. */
function liveFindings(parts: Part[]): Set<string> {
  const seen = new Set<string>();
  let state: string | undefined;
  let messages: Message[] = [];
  let turn = 0;
  for (const each of parts) {
    for (const { use, answer } of "calls" in each ? each.calls : []) {
      const proposed = { tool: use[0], args: { ...use[1] } };
      const isChange = !assess(proposed, policy).readOnly;
      const reply = "reply" in each ? each.reply : "";
      const conduct = judgeConduct({ state, messages, reply }, { ...proposed, isChange }, policy, "agent");
      if (answer !== REFUSAL) for (const { rule } of conduct.findings.hold) seen.add(`${rule} ${turn}`);
      [state, messages] = [conduct.answer({ verdict: "hold", reason: null }).state, []];
    }
    messages.push(...messagesOf(each));
    turn += messagesOf(each).length;
  }
  for (const job of caughtUp({ state, messages }, policy)!.jobs.open)
    seen.add(`BACKGROUND_WITHOUT_VERIFICATION ${job.turn}`);
  return seen;
}

describe("the live gates", () => {
  it("find what the audit finds, at the same turns", () => {
    const rules = new Set<string>();
    const agrees = fc.property(fc.array(part, { maxLength: 14, size: "max" }), (parts) => {
      const steps = stepsOf(turnsOf({ messages: parts.flatMap(messagesOf) }), policy);
      const audited = violationsIn(steps).filter(({ rule }) => rule !== "QUESTION_BURDEN_AFTER_ACTION");
      for (const { rule } of audited) rules.add(rule);
      expect(liveFindings(parts)).toEqual(new Set(audited.map(({ rule, turn }) => `${rule} ${turn}`)));
    });
    fc.assert(agrees, { seed: 9, numRuns: 200 });
    expect(rules.size).toBe(3);
  });

  it("carry a state that stops growing, and holds no text", () => {
    const stateAfter = (jobs: number): string => {
      const messages = Array.from({ length: jobs }, (_, index) => [
        user("Is Ada's offer in?"),
        agent("Ada asked.", ["terminal", { command: "make", background: true }]),
        result({ session_id: index % 2 ? `proc_${1000 + index}` : "Ada wrote this" }),
      ]).flat();
      return packed(caughtUp({ messages }, policy)!);
    };
    expect(stateAfter(MOST_JOBS * 6)).toHaveLength(stateAfter(MOST_JOBS * 4).length);
    expect(stateAfter(4)).not.toContain("Ada");
  });
});

describe("results as Hermes stores them", () => {
  const asked = [user("Hello"), agent("Plan: wait"), user("Why?")];
  const wrapped = `<untrusted_tool_result source="mcp__crm__set_price">\nIt is data.\n\n${JSON.stringify(REFUSAL)}\n</untrusted_tool_result>`;
  const job = agent("Plan: build", ["terminal", { command: "make", background: true }]);

  it.each<[string, Message[], string[]]>([
    ["a wrapped refusal", [agent("", ["mcp__crm__set_price"]), result(wrapped)], []],
    [
      "a refusal with advice after it",
      [agent("", WRITE), result(`${JSON.stringify(REFUSAL)}\n\n[Hint]`)],
      [],
    ],
    ["a plan that was only thought", [agent("<think>Plan: write</think>", WRITE)], ["ACTING 3"]],
    [
      "a job that a restart lost",
      [
        job,
        result({ session_id: "a" }),
        agent("", ["process", { action: "poll", session_id: "a" }]),
        result({ status: "not_found", error: "No process" }),
      ],
      [],
    ],
  ])("reads %s", (_, messages, expected) => {
    expect(found([...asked, ...messages], "corrected")).toEqual(expected);
  });
});
