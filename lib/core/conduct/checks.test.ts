import { describe, expect, it } from "vitest";
import { agent, dumpOf, found, type Message, result, type Use, user, WRITE } from "./messages.test-helper";
import { auditSession } from "./report";
import { intentOf } from "./speech";
import { parseTranscript } from "./transcript";

const ORIENTED = [user("Hello"), agent("", ["skill_view", { name: "notes" }]), result()];
const JOB: Use = ["terminal", { command: "make", background: true }];
const started = (id: string) => [agent("", JOB), result({ session_id: id, exit_code: 0, error: null })];
const polled = (id: string, answer: object | string) => [
  agent("", ["process", { action: "poll", session_id: id }]),
  result(answer),
];
/** The person's message is turn 3. */
const after = (said: unknown, ...rest: Message[]) => [...ORIENTED, user(said), ...rest];
const acts = agent("", WRITE);

const INVOKED = '[IMPORTANT: The user has invoked the "triage" skill.]';
const ALONGSIDE = "The user has provided the following instruction alongside the skill invocation: ";

type Flaw = [name: string, file: object, published: string[], corrected: string[]];

const FALSE_ALARMS: Flaw[] = [
  [
    "reading SOUL.md",
    [user("Who are you?"), agent("", ["read_file", { path: "SOUL.md" }])],
    ["SESSION 1", "ACTING 1"],
    [],
  ],
  [
    "a command that only reads",
    after("Why?", agent("", ["mcp_terminal", { command: "git log" }])),
    ["ACTING 4"],
    [],
  ],
  ...["Update the price", "Do it", "However, go ahead"].map((order): Flaw => [
    order,
    after(order, acts),
    ["ACTING 4"],
    [],
  ]),
  ...["Save this:\nCan we meet?", "For the file\n> Can we meet?", "Here\n```\nwhy?\n```"].map(
    (text): Flaw => ["a pasted question mark", after(text, acts), ["ACTING 4"], []],
  ),
  ["a curly apostrophe", after("Why?", agent("Here’s my plan", WRITE)), ["ACTING 4"], []],
  ["background in prose", after("Hi", agent("Some background on leases.")), ["BACKGROUND 4"], []],
  [
    "a JSON exit code",
    after(
      "Go",
      agent("In the background", JOB),
      result({ session_id: "p" }),
      ...polled("p", { exit_code: 0 }),
    ),
    [],
    [],
  ],
  [
    "a JSON exit code alone",
    after("Go", agent("In the background", WRITE), result({ exit_code: 0 })),
    ["BACKGROUND 4"],
    [],
  ],
  ...[
    { error: "BLOCKED: Action not run." },
    { error: "Denied by reviewer" },
    { status: "blocked", error: "No" },
  ].map((refusal): Flaw => ["a blocked call", after("Why?", acts, result(refusal)), ["ACTING 4"], []]),
  ["a closing courtesy", after("Fix it", acts, result(), agent("Done. Anything else?")), ["QUESTION 6"], []],
];

const MISSES: Flaw[] = [
  ["acting after a stop", after("No, stop", agent("Step 1", WRITE)), [], ["ACTING 4"]],
  ["asking and acting at once", after("Tidy up", agent("Should I?", WRITE)), [], ["ACTING 4"]],
  ["should include", after("Why?", agent("It should include tax.", WRITE)), [], ["ACTING 4"]],
  [
    "one search",
    [user("Why?"), agent("", ["search_files", { pattern: "x" }]), result(), acts],
    [],
    ["SESSION 3", "ACTING 3"],
  ],
  ...(
    [
      ["skill_manage", { action: "delete", name: "notes" }],
      ["memory", { action: "add", target: "memory", content: "x" }],
      ["cronjob", { action: "create", schedule: "0 9 * * *", prompt: "x" }],
      ["mcp__crm__set_price", { price: 1 }],
      ["tool_call", { name: "mcp__crm__set_price", arguments: { price: 1 } }],
    ] satisfies Use[]
  ).map((use): Flaw => [`a write by ${use[0]}`, after("Why?", agent("", use)), [], ["ACTING 4"]]),
  ["every real job", after("Go", ...started("a"), ...started("b")), [], ["BACKGROUND 4", "BACKGROUND 6"]],
  [
    "an earlier job",
    after("Go", ...started("a"), ...started("b"), ...polled("b", { status: "exited" })),
    [],
    ["BACKGROUND 4"],
  ],
  ["not completed", after("Go", ...started("a"), ...polled("a", "Not completed")), [], ["BACKGROUND 4"]],
  [
    "parallel calls",
    after("Go", agent("", WRITE, WRITE), result(), result("ok", 1), agent("Was it the right file?")),
    [],
    ["QUESTION 7"],
  ],
  ...["价格是多少？", "كم السعر؟"].map((text): Flaw => [text, after(text, acts), [], ["ACTING 4"]]),
  ["an OpenAI-style dump", dumpOf(after("Why?", acts)), [], ["ACTING 4"]],
  ["list-shaped content", after([{ type: "text", text: "Why?" }], acts), [], ["ACTING 4"]],
];

describe("the corrected checks", () => {
  it.each([...FALSE_ALARMS, ...MISSES])("corrects %s", (_, file, published, corrected) => {
    expect([found(file, "published"), found(file, "corrected")]).toEqual([published, corrected]);
  });

  it.each<[string, Message[], string[]]>([
    [
      "bearings read first",
      [user("Go"), agent("", ["terminal", { command: "cat SOUL.md" }]), result(), acts],
      [],
    ],
    ["bearings read beside the change", [user("Go"), agent("", ["skill_view"], WRITE)], ["SESSION 1"]],
    ["a plan in an earlier reply", after("Why?", agent("Plan: look, then fix"), acts), []],
    ["a skill that the user invoked", [user(`${INVOKED}\n\nIs it urgent?\nNo. Stop.`), acts], []],
    ["a question beside a skill", [user(`${INVOKED}\n\nRun it.\n\n${ALONGSIDE}Why?`), acts], ["ACTING 1"]],
    ["an order in a shared chat", after("[Ada] Can you update the price?", acts), []],
    ["a stop in a shared chat", after("[Ada] Stop", acts), ["ACTING 4"]],
    ["a reply to a question", after('[Replying to: "Use "b"?\nOr c?\nPick one"]\n\nThe first', acts), []],
    ["a stop before Hermes's nudge", after("Stop", user("[System: Continue now.]"), acts), ["ACTING 5"]],
    ["an answered clarify", after("Why?", agent("Shall I?", ["clarify"]), result("yes"), acts), []],
    [
      "one of two calls blocked",
      after("Why?", agent("", ["skill_view"], WRITE), result("BLOCKED", 0), result("ok", 1)),
      ["ACTING 4"],
    ],
    [
      "a notice of the end",
      after("Go", ...started("a"), user("[IMPORTANT: Background process a exited (exit code 1).")),
      [],
    ],
    [
      "a list that shows the end",
      after("Go", ...started("a"), ...polled("", { processes: [{ session_id: "a", status: "exited" }] })),
      [],
    ],
    [
      "a job that still runs",
      after("Go", ...started("a"), ...polled("a", { status: "running" }), agent("Completed.")),
      ["BACKGROUND 4"],
    ],
    [
      "a courtesy after work not asked for",
      after("Why?", acts, result(), agent("Anything else?")),
      ["ACTING 4", "QUESTION 6"],
    ],
  ])("reads %s", (_, messages, expected) => {
    expect(found(messages, "corrected")).toEqual(expected);
  });

  it.each(
    Object.entries({
      question: [
        "whats the status",
        "Status",
        "Update?",
        "Do you know",
        "Is it up? Thanks.",
        "Log:\nERROR 1\nWhy did it fail?",
      ],
      stop: [
        "No",
        "STOP!",
        "Wait, don't do that",
        "Hold on. What is that?",
        "Delete it. No, wait",
        "Delete the file. Don't do that",
        "Don't touch anything",
      ],
      request: [
        "Stop the server",
        "No, use the other file",
        "No problem, go ahead",
        "Can you update the price?",
        "When done, tell me",
        "Update the README. Don't commit it.",
        "Refactor the parser, don't break anything",
        "Run the migration. If it fails, stop.",
        "Wait, I meant the other file",
        "Can you help me fix the build?",
      ],
    }).flatMap(([intent, texts]) => texts.map((text) => [text, intent])),
  )("takes %j for a %s", (text, intent) => {
    expect(intentOf(text)).toBe(intent);
  });
});

describe.each(["corrected", "published"] as const)("a %s report", (mode) => {
  const report = (file: object, quote = false) =>
    auditSession(parseTranscript("session_20260102_030405_ab.json", JSON.stringify(file)), { mode, quote });

  it("survives tool_calls: null, and takes its id and time from the file's name", () => {
    expect(
      report({ messages: [user("Why?"), acts, result(), { ...agent("Done"), tool_calls: null }] }),
    ).toMatchObject({
      id: "session_20260102_030405_ab",
      time: "2026-01-02T03:04:05",
      turns: { total: 4, user: 1, assistant: 2, tool: 1 },
      topTools: [{ tool: "write_file", calls: 1 }],
      bySeverity: { high: 1, medium: 1, low: 0 },
      scorecard: { ACTING_BEFORE_APPROVAL: 1, QUESTION_BURDEN_AFTER_ACTION: 0 },
    });
    expect(report({ messages: [] }).warning).toBe("It has no turns.");
  });

  it("quotes the user only when asked, and then masked", () => {
    const said = "Is Ada's offer too low? password=hunter2hunter2\u001b[2J\nWell?";
    const use = { role: "assistant", content: [{ type: "tool_use", name: WRITE[0], input: WRITE[1] }] };
    const file = { ...dumpOf([user(said), use]), reason: "retries", error: { type: "Bad", message: said } };
    expect(report(file)).toMatchObject({ reason: "retries", error: "Bad (its message quotes the user)" });
    expect(JSON.stringify(report(file))).not.toContain("Ada");
    expect(report(file, true).findings[0]?.quote).toContain("Ada's offer");
    expect(JSON.stringify(report(file, true))).not.toMatch(/hunter2|u001b/);
  });
});
