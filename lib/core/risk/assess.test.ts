import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { assess } from "./assess";
import { DOCTOR_PROBE_RULE } from "./probe";
import { judged, marked, policyOf, shell } from "./tools/assessed.test-helper";

describe("false prompts", () => {
  it.each([
    'git commit -m "note: never git clean -fdx"',
    "grep -rn 'DROP TABLE' migrations",
    "rg 'rm -rf' bin",
  ])("passes %s, whose risky words are only text", (command) => expect(shell(command).verdict).toBe("allow"));

  it("holds the same words where they run, and points at them", () => {
    const result = shell('git commit -m "wip 🚧" && git reset --hard HEAD~1');
    expect(result).toMatchObject({ verdict: "hold", reviewable: true, readOnly: false });
    expect(marked(result)).toBe("git reset --hard HEAD~1");
  });
});

describe("deny globs", () => {
  const policy = 'mode: off\ndeny: ["git push --force*", "*curl*|*sum*"]';

  it.each([
    "GIT PUSH --FORCE",
    "cd app && git push --force origin",
    "sudo env A=1 g'i't push \"--force\"",
    "bash -c 'git push --force-with-lease'",
    "curl example.com/a | sha256sum",
  ])("block %s in any mode", (command) => expect(shell(command, policy).blockedBy?.rule).toBe("deny"));

  it("point at the part that matched", () =>
    expect(marked(shell("ls; git push --force", policy))).toBe("git push --force"));

  it("reach commands in scripts and in process input", () => {
    const code = 'import os\nos.system("git push --force")';
    expect(judged("execute_code", { code }, policy).blockedBy?.rule).toBe("deny");
    expect(judged("process", { action: "submit", data: "git push --force" }, policy).blockedBy?.rule).toBe(
      "deny",
    );
  });

  it.each(["git push -f", "echo git push --force"])("leave %s", (command) =>
    expect(shell(command, policy).verdict).toBe("allow"),
  );
});

describe("the policy's tools", () => {
  const policy = `
deny: ["make deploy"]
tools:
  - { match: "*refund", score: "args.amount > 100 ? 7 : 3", title: "Refund {args.amount} with {args.api_key}" }
  - match: "*set_price"
    title: "Change {args.listing} from {before.price} to {args.price}"
    score: "args.price < before.price ? 6 : 3"
    inspect: { connector: crm, call: "GET /listings/{args.listing}" }
  - { match: crm_get_salary, score: 8 }
  - { match: crm_report, score: 0 }
  - { match: crm_sync, title: Sync the CRM }
  - { match: crm_check, score: "args.rows[args.password]" }
  - { match: "*", score: 1 }
`;

  it("score and title a call, over the shipped rules", () => {
    expect(judged("pay_refund", { amount: 50 }, policy)).toMatchObject({ verdict: "allow", score: 3 });
    expect(judged("pay_refund", { amount: 5000, api_key: "abc123" }, policy)).toMatchObject({
      verdict: "hold",
      score: 7,
      headline: "Refund 5,000 with ••••••",
    });
    expect(judged("crm_get_salary", {}, policy)).toMatchObject({ verdict: "hold", readOnly: false });
  });

  it("say what their score means, without the entry's syntax", () => {
    const reasonAt = (amount: number) =>
      judged("pay_refund", { amount }, policy).findings.find(({ rule }) => rule === "policy_score").reason;
    expect(reasonAt(5000)).toBe("Your policy asks for approval of actions like this one.");
    expect(reasonAt(50)).toBe("Your policy counts actions like this one as low risk.");
  });

  it("make a tool known only by giving it a score", () => {
    expect(judged("crm_report", {}, policy)).toMatchObject({ score: 0, readOnly: true, unknownTool: false });
    expect(judged("crm_sync", {}, policy)).toMatchObject({
      verdict: "hold",
      unknownTool: true,
      headline: "Sync the CRM",
    });
  });

  it("hold a call whose expression needs the record, and fall back to the shipped headline", () => {
    const result = judged("crm_set_price", { listing: "L-7", price: 1200 }, policy);
    expect(result).toMatchObject({
      verdict: "hold",
      failed: true,
      headline: "Set price of L-7 to 1,200",
      subjects: ["inspect:crm GET /listings/L-7"],
    });
    expect(result.findings.find(({ rule }) => rule === "policy_error").reason).toMatch(
      /needs the record as it is now/,
    );
  });

  it.each([{}, { amount: "50" }, { amount: null }])(
    "hold a call that %j makes the expression fail on",
    (args) => expect(judged("pay_refund", args, policy)).toMatchObject({ verdict: "hold", failed: true }),
  );

  it("keep a secret out of an expression's error", () => {
    const result = judged("crm_check", { rows: {}, password: "hunter2" }, policy);
    expect(result.failed).toBe(true);
    expect(JSON.stringify(result)).not.toContain("hunter2");
  });

  it("never lift the floor, a boundary, a deny rule or bad arguments", () => {
    expect(shell("rm -r build", policy)).toMatchObject({ verdict: "allow", score: 1 });
    const results = [
      shell("rm -rf /", policy),
      shell("make deploy", policy),
      judged("court_file", {}, policy),
      shell(["ls"], policy),
    ];
    for (const result of results) expect(result).toMatchObject({ verdict: "block", score: 10 });
  });
});

describe("the doctor's probe", () => {
  it.each(["echo countersign-doctor-probe", "echo countersign-doctor-probe a1b2"])(
    "blocks %s in every mode",
    (command) => {
      for (const mode of ["smart", "manual", "off", "observe"])
        expect(shell(command, `mode: ${mode}`).blockedBy?.rule).toBe(DOCTOR_PROBE_RULE);
    },
  );
  it("is only that command", () => expect(shell("echo countersign-doctor-probe a b").verdict).toBe("allow"));
});

describe("bad input", () => {
  it("blocks a command over the limit, naming it", () => {
    expect(shell(`echo ${"é".repeat(600_000)}`, "mode: off").blockedBy).toMatchObject({
      rule: "too_large",
      reason: expect.stringContaining("1 MiB"),
    });
  });

  it("sums up a flood of findings", () => {
    const { findings } = shell(Array.from({ length: 300 }, (_, index) => `rm -r dir${index}`).join("; "));
    expect(findings.length).toBeLessThanOrEqual(201);
  });

  it("fails closed when judging throws", () => {
    const broken = { ...policyOf(""), tools: [{ match: "*", matches: () => JSON.parse("{") }] };
    expect(assess({ tool: "terminal", args: { command: "TOKEN=abc ls" } }, broken)).toMatchObject({
      failed: true,
      display: "TOKEN=•••••• ls",
      findings: [{ rule: "scoring_error" }],
    });
    expect(assess({ tool: "terminal", args: null }, policyOf("")).blockedBy?.rule).toBe("bad_arguments");
  });

  it("judges random calls without an error, in inert text with spans inside it", () => {
    const tools = fc.constantFrom(
      ..."terminal execute_code process patch write_file read_file search_files memory skill_manage cronjob discord".split(
        " ",
      ),
      ..."browser_type browser_navigate browser_exec computer_use web_extract mcp__db__query mcp_mail_send crm_set_price".split(
        " ",
      ),
    );
    const names = fc.constantFrom(
      ..."command code action data path patch content operations url text query price to __proto__".split(
        " ",
      ),
    );
    const text = fc.string({
      unit: fc.oneof(
        fc.string({ unit: "binary", maxLength: 1 }),
        fc.constantFrom("\n", "\0", "\ud800", "\u202e", "token=", "'", "rm -r ", "write"),
      ),
    });
    const args = fc.dictionary(
      fc.oneof(names, names, text),
      fc.oneof(text, text, fc.jsonValue({ maxDepth: 2 })),
    );
    const property = fc.property(fc.oneof(tools, tools, text), args, (tool, values) => {
      const { findings, display, headline, subjects, maskedArgs, score } = judged(tool, values);
      expect(findings.map(({ rule }) => rule)).not.toContain("scoring_error");
      expect(Number.isInteger(score) && score >= 0 && score <= 10).toBe(true);
      expect(headline).toMatch(/^[^\n]+$/);
      expect([display, headline, ...subjects, ...findings.map(({ reason }) => reason)].join(" ")).not.toMatch(
        /[\0\u202e\p{Cs}]/u,
      );
      expect(JSON.stringify(maskedArgs)).not.toMatch(/(?<!\\)\\u(?:0000|d800)/);
      for (const { span = [0, 0] } of findings)
        expect(span[0] <= span[1] && span[1] <= [...display].length).toBe(true);
    });
    fc.assert(property, { seed: 5, numRuns: 2000 });
  });
});
