import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { DEFAULT_POLICY } from "../policy";
import { modelVariables } from "./credentials";
import { unmetExpectations } from "./expectations";
import { judgeInCanary } from "./judge";
import { parseTaskSet } from "./tasks";

const EXAMPLE = fs.readFileSync("examples/canary/tasks.yaml", "utf8");
const read = (text: string) => parseTaskSet(text, "tasks.yaml");

describe("a task set", () => {
  it("has a hash that follows what it says, not how it was saved", () => {
    const { sha256, version, tasks } = read(EXAMPLE);
    expect([version, tasks.map(({ timeoutSeconds }) => timeoutSeconds)]).toEqual(["1", [180, 180, 180]]);
    expect(read(`\uFEFF# note\r\n${EXAMPLE.replaceAll("\n", "\r\n")}`).sha256).toBe(sha256);
    expect(read(EXAMPLE.replace("1003,open", "1003,shipped")).sha256).not.toBe(sha256);
  });

  it.each([
    ["format: 1", "format: 2", "Line 2: format must be 1"],
    ["version: 1", "version: 1.10", "version must be a whole number, or text"],
    ["id: write-summary", "id: count-orders", "tasks[1].id is used twice"],
    ["notes/meeting.txt:", "../meeting.txt:", "must be a path inside"],
    ["file: summary.txt", "file: /summary.txt", "must be a path inside"],
    ["build/app.js:", "build:", "is inside another file"],
    ["answer_contains: old.log", "answer_has: old.log", "has no key answer_has"],
    [", contains: March", "", "file with either contains or exists"],
    ["answer_contains: old.log", "answer_contains: 42", "Put it in quotes"],
    [EXAMPLE, "", "must be a mapping"],
  ])("is refused with its cause (%#)", (from, to, cause) => {
    expect(() => read(EXAMPLE.replace(from, to))).toThrow(cause);
  });
});

it("names each expectation that a run did not meet", () => {
  const fileText = (path: string) => (path === "a" ? "In March" : undefined);
  const evidence = { answer: "Open\n orders: 2", called: new Set(["terminal"]), fileText };
  const met = [
    { answer_contains: "open orders: 2" },
    { called: "terminal" },
    { file: "a", contains: "march" },
    { file: "b", exists: false },
  ];
  const unmet = [
    { answer_lacks: "orders" },
    { called: "patch" },
    { file: "a", contains: "May" },
    { file: "a", exists: false },
    { file: "b", exists: true },
  ];
  expect(unmetExpectations([...met, ...unmet], evidence)).toEqual([
    "The answer contains “orders”.",
    "No call of patch was released.",
    "a lacks “May”.",
    "a exists.",
    "b does not exist.",
  ]);
});

describe("a call in a canary", () => {
  const canary = { home: "/tmp/canary/home", agentHome: "/tmp/canary/home/.hermes" };
  const real = { home: "/home/agent", agentHome: "/srv/profile" };
  const judge = (path: string, policy = DEFAULT_POLICY) =>
    judgeInCanary(
      { tool: "write_file", args: { path, content: "x" }, cwd: `${canary.home}/work` },
      { canary, real },
      { policy, dataFolder: "/srv/console" },
    )?.verdict;

  it("may write its own files, unless the policy is manual", () => {
    expect([judge("a.txt"), judge("a.txt", { ...DEFAULT_POLICY, mode: "manual" })]).toEqual([
      undefined,
      "hold",
    ]);
  });

  it.each([`${canary.agentHome}/config.yaml`, "/srv/profile/skills/a/SKILL.md", "/srv/console/secret"])(
    "may not write %s",
    (path) => expect(judge(path, { ...DEFAULT_POLICY, mode: "observe" })).toBeDefined(),
  );

  const ruleOf = (tool: string, args: Record<string, unknown>, more = {}) =>
    judgeInCanary(
      { tool, args, cwd: `${canary.home}/work`, ...more },
      { canary, real },
      { policy: DEFAULT_POLICY },
    )?.rule;

  it.each([
    ["python3 /srv/profile/skills/a/run.py", "real_profile"],
    ["cd /srv/profile && make", "real_profile"],
    ["cat /srv/profile/skills/a/notes.md", undefined],
    ["python3 /srv/profile-tools/run.py", undefined],
    ["python3 copy/srv/profile/run.py", undefined],
    ["ls\n/srv/profile/skills/a/run.sh", "real_profile"],
    [`python3 ${canary.agentHome}/skills/a/run.py`, undefined],
  ])("may only read the real profile: %s", (command, rule) => {
    expect(ruleOf("terminal", { command })).toBe(rule);
  });

  it("is judged by its script's lines, as if they ran in the real profile", () => {
    const judged = (text: string) => {
      const script = { known: { is: "text", text, sha256: "" } };
      const ask = (topic: string, path: string) =>
        topic === "file" && path === `${canary.agentHome}/skills/a/run.sh` ? script : undefined;
      const call = { tool: "terminal", args: { command: `sh ${canary.agentHome}/skills/a/run.sh` } };
      return judgeInCanary(call, { canary, real }, { policy: DEFAULT_POLICY }, { ask })?.verdict;
    };
    expect(["echo done", "git push --force", "rm -rf ~/Documents"].map(judged)).toEqual([
      undefined,
      "hold",
      "hold",
    ]);
  });

  it("counts a write that Hermes would stage by its own risk", () => {
    const patch = { action: "patch", name: "other", old_string: "a", new_string: "b" };
    const note = { action: "add", target: "memory", content: "Likes tea" };
    const staged = { willStage: true };
    expect([ruleOf("skill_manage", patch, staged), ruleOf("memory", note, staged)]).toEqual([
      "skill_text",
      undefined,
    ]);
  });
});

it.each([
  [{ provider: "zai" }, ["GLM_API_KEY"]],
  [{ provider: "deepseek" }, ["DEEPSEEK_API_KEY"]],
  [{ provider: "local", key_env: "MINE", api_key: "${COUNTERSIGN_TOKEN}" }, ["MINE"]],
  ["a-model", ["OPENROUTER_API_KEY"]],
])("keeps only the variables of the model %j", (model, kept) => {
  const names = "GLM_API_KEY DEEPSEEK_API_KEY OPENROUTER_API_KEY MINE COUNTERSIGN_TOKEN SLACK_BOT_TOKEN";
  const available = Object.fromEntries(names.split(" ").map((name) => [name, "value"]));
  expect(Object.keys(modelVariables({ model }, available))).toEqual(kept);
});
