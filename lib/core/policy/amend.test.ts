import { describe, expect, it } from "vitest";
import { classifyTool, DEFAULT_POLICY_TEXT, importBoundaries, parsePolicy } from ".";

const ENTRY = '{ match: "crm_sync", score: 3 }';

describe("classifyTool", () => {
  it.each([
    ["mode:   off # why", `mode:   off # why\ntools:\n  - ${ENTRY}\n`],
    ["tools: []  # ours\nmode: off\n", `tools:  # ours\n  - ${ENTRY}\nmode: off\n`],
    ["tools:\nmode: off\n", `tools:\n  - ${ENTRY}\nmode: off\n`],
    ["tools: # none\nmode: off\n", `tools: # none\n  - ${ENTRY}\nmode: off\n`],
    ["tools:\n# all of crm\n- match: 'crm_*'\n", `tools:\n- ${ENTRY}\n# all of crm\n- match: 'crm_*'\n`],
    ["tools: [{match: a}]\n", `tools: [${ENTRY}, {match: a}]\n`],
    ["\uFEFFtools:\r\n    - match: a\r\n", `\uFEFFtools:\r\n    - ${ENTRY}\r\n    - match: a\r\n`],
    [
      "tools:\n  - match: crm_sync\n    score: 9 # high\n",
      "tools:\n  - match: crm_sync\n    score: 3 # high\n",
    ],
  ])("changes no other byte of %j", (before, after) =>
    expect(classifyTool(before, "crm_sync", 3)).toBe(after),
  );

  it.each([
    "",
    DEFAULT_POLICY_TEXT,
    "{ mode: off } # kept",
    "  mode: off # kept\n",
    "tools:\n  - match: 'a[*]b: \"#' # kept\n",
  ])("scores exactly that name in %j", (before) => {
    const after = classifyTool(before, 'a*b: "#', 2);
    const [entry] = parsePolicy(after).policy.tools;
    expect([entry.score, entry.matches('a*b: "#'), entry.matches('axb: "#')]).toEqual([2, true, false]);
    expect(after.includes("# kept")).toBe(before.includes("# kept"));
  });

  it("keeps the title and the undo of the glob that it overrides", () => {
    const before = "tools:\n  - { match: 'crm_*', title: Sync, undo: { connector: crm, call: unsync } }\n";
    const [entry] = parsePolicy(classifyTool(before, "crm_sync", 3)).policy.tools;
    expect([entry.match, entry.score, entry.title({ args: {} }), entry.undo.connector]).toEqual([
      "crm_sync",
      3,
      "Sync",
      "crm",
    ]);
  });

  it("refuses a bad score or a broken policy", () => {
    expect(() => classifyTool("", "a", 11)).toThrow(/0 to 10/);
    expect(() => classifyTool("mode: x", "a", 1)).toThrow(/line 1/);
  });
});

describe("importBoundaries", () => {
  it("does not let a file replace a shipped boundary", () => {
    const agentsMd = "```countersign-boundaries\n- { name: government, hosts: [none.example] }\n```";
    expect(importBoundaries("", agentsMd)).toMatchObject({
      errors: [{ line: 1, message: expect.stringContaining("shipped") }],
    });
  });

  const markdown = (body: string, info = "countersign-boundaries") =>
    `# Rules\n\nBe careful.\n\n\`\`\`${info}\n${body}\n\`\`\`\n`;

  it("adds new boundaries and replaces those of the same name", () => {
    const policy =
      "# ours\nboundaries:\n  - name: payroll\n    hosts: [old.example]\n  - { name: Bank, tools: [bank] } # stays\n";
    const file = markdown(
      "- { name: Payroll, hosts: [new.example] }\n- { name: Tax, tools: [tax], allow_reads: true }",
    );
    expect(importBoundaries(policy, file)).toEqual({
      ok: true,
      names: ["Payroll", "Tax"],
      text:
        '# ours\nboundaries:\n  - { name: "Tax", tools: [ "tax" ], allow_reads: true }\n' +
        '  - { name: "Payroll", hosts: [ "new.example" ] }\n  - { name: Bank, tools: [bank] } # stays\n',
    });
  });

  it.each([
    markdown("boundaries:\n  - name: Tax\n    tools: [tax]", "yaml"),
    markdown("name: Tax\ntools: [tax]", "Countersign"),
    `\uFEFF${markdown("- { name: Tax, tools: [tax] }").replaceAll("\n", "\r\n")}`,
    "1. Rules\n   ~~~ boundaries\n   - name: Tax\n     tools: [tax]\n   ~~~",
  ])("reads %j, and again without change", (file) => {
    const first = importBoundaries(DEFAULT_POLICY_TEXT, file);
    expect(first).toMatchObject({ ok: true, names: ["Tax"] });
    expect(importBoundaries(first.text, file)).toEqual(first);
  });

  it.each([
    ["Never contact a court.", 1, /no boundaries block.*```countersign-boundaries/],
    [`\`\`\`\`md\n${markdown("- { name: Example, tools: [a] }")}\`\`\`\``, 1, /no boundaries block/],
    [markdown("- name: Tax\n  host: [a.example]"), 7, /Did you mean hosts/],
    [markdown("- name: Tax"), 6, /no hosts and no tools/],
    [markdown("boundaries: []\nmode: off"), 7, /only boundaries/],
    [markdown("- { name: A, tools: [a] }\n- { name: a, tools: [b] }"), 5, /Two boundaries/],
    ["```countersign\n- name: Tax", 1, /never closed/],
  ])("refuses %j", (file, line, message) => {
    expect(importBoundaries("", file)).toEqual({
      ok: false,
      errors: [{ line, message: expect.stringMatching(message) }],
    });
  });
});
