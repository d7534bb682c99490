import { describe, expect, it } from "vitest";
import { parseConfig } from "../config";
import { entriesOf, LISTS, repairList, replaceEntry, requireNarrower, reviewLists } from ".";
import { rateEntry } from "./rate";

const review = (yaml: string | Buffer, limit?: number) => reviewLists(Buffer.from(yaml), limit);
const listed = (yaml: string) => review(yaml).entries!.map(({ entry }) => entry);

describe("rating", () => {
  it("allowlist-misread: tells the three kinds apart, the worst first", () => {
    const { entries } = review(
      "command_allowlist:\n  - script execution via heredoc\n  - npm run lint\n  - podman *\n",
    );
    expect(entries).toMatchObject([
      {
        kind: "rule_key",
        severity: "critical",
        line: 2,
        reason: expect.stringContaining("any inline script"),
      },
      {
        kind: "glob",
        severity: "high",
        line: 4,
        examples: expect.arrayContaining(["podman volume prune -f"]),
      },
      { kind: "exact", severity: "low", line: 3 },
    ]);
  });

  it("allowlist-misread: flags a glob that reaches other paths", () => {
    expect(rateEntry("rm -f exports/*.csv")).toMatchObject({
      kind: "glob",
      severity: "high",
      reason: expect.stringContaining("reaches other paths"),
      examples: ["rm -f exports/a.csv ../other/a.csv"],
    });
  });

  it.each([
    ["*", "glob", "critical"],
    ["sudo *", "glob", "critical"],
    ["python3 *", "glob", "critical"],
    ["rm *", "glob", "critical"],
    ["git *", "glob", "high"],
    ["cat *", "glob", "high"],
    ["make *", "glob", "medium"],
    ["git log *", "glob", "low"],
    ["git status*", "glob", "low"],
    ["git push --force", "exact", "high"],
    ["greet ${TARGET}", "exact", "medium"],
    ["Recursive delete", "exact", "low"],
    ["sudo", "rule_key", "critical"],
    ["execute_code", "rule_key", "critical"],
    ["plugin_rule:send_mail", "rule_key", "high"],
    ["package manager uninstall", "rule_key", "medium"],
  ])("%j is %s and %s", (entry, kind, severity) => {
    expect(rateEntry(entry)).toMatchObject({ kind, severity, cron: true });
  });

  it("does not vouch for a glob that is too long to try", () => {
    expect(rateEntry("[".repeat(100_000))).toMatchObject({
      severity: "high",
      reason: expect.stringContaining("limit of 1,000"),
    });
  });

  it("says that a compound entry never matches", () => {
    expect(rateEntry("make && make install")).toMatchObject({ severity: "low", cron: false });
  });

  it("masks a secret in an entry, and reports it", () => {
    const { entries, findings } = review("command_allowlist:\n  - mysql -pHunter2Hunter2 *\n");
    expect(JSON.stringify([{ ...entries![0], raw: "" }, findings])).not.toContain("Hunter2");
    expect(findings).toMatchObject([{ rule: "allowlist_secret", line: 2 }]);
  });

  it("flags deny globs that match too much or too little", () => {
    const { findings } = review('approvals:\n  deny: ["*curl*|*sh*", "git push --force*", "*mkfs*"]\n');
    expect(findings).toMatchObject([
      { rule: "deny_too_wide", reason: expect.stringContaining("sha256sum") },
      { rule: "deny_too_narrow", reason: expect.stringContaining("git push -f origin main") },
    ]);
  });

  it("stops at a limit, and says so", () => {
    const { entries, findings } = review("command_allowlist: [a, b, c]", 2);
    expect([entries!.length, findings[0]!.rule]).toEqual([2, "allowlist_too_long"]);
  });
});

describe("reading", () => {
  it.each([
    ["a BOM and CRLF", "\uFEFFcommand_allowlist:\r\n  - ls\r\n"],
    ["an alias", "shared: &list [ls]\ncommand_allowlist: *list\n"],
    ["a merge key", "base: &base {command_allowlist: [ls]}\n<<: *base\n"],
    ["a bracket that goes on in the first column", "command_allowlist: [\r\nls,\r\n]\r\n"],
    ["a tab in a block of text", "note: |\n  a\n  - \tb\ncommand_allowlist: [ls]"],
    ["a repeated entry", "command_allowlist: [ls, ls]"],
  ])("reads through %s", (_, yaml) => {
    expect([listed(yaml), review(yaml).findings]).toEqual([["ls"], []]);
  });

  it("takes for text what only looks like a number to other parsers", () => {
    expect(listed("command_allowlist: [., 1e3, 09, y, 1.5, 010, off]")).toEqual([".", "1e3", "09", "y"]);
  });

  it("takes the last of two equal keys, and points at the first", () => {
    const yaml = "command_allowlist: [a]\ncommand_allowlist: [b]\n";
    expect([listed(yaml), review(yaml).findings]).toMatchObject([
      ["b"],
      [{ rule: "allowlist_shape", line: 1 }],
    ]);
  });

  it("config-shape: a string is one entry, and its repair is a one-item list", () => {
    const yaml = "command_allowlist: 'make *' # builds\n";
    expect(review(yaml)).toMatchObject({
      entries: [{ entry: "make *" }],
      findings: [
        { rule: "allowlist_shape", line: 1, reason: expect.stringContaining("a string, not a list") },
      ],
      repairable: ["allowlist"],
    });
    expect(repairList(yaml, LISTS.allowlist)).toBe('command_allowlist: ["make *"] # builds\n');
  });

  it("config-shape: reports a mapping among the entries with its line", () => {
    const yaml = "command_allowlist:\n  - echo status: ready\n  - git status\n";
    expect([listed(yaml), review(yaml).findings]).toMatchObject([
      ["git status"],
      [
        {
          line: 2,
          reason: expect.stringMatching(/a mapping rather than a string.*may ignore the whole list/),
        },
      ],
    ]);
    expect(repairList(yaml, LISTS.allowlist)).toBe(
      'command_allowlist:\n  - "echo status: ready"\n  - git status\n',
    );
  });

  it("repairs a bare yes, and a deny list that was stored as JSON text", () => {
    expect(repairList("command_allowlist: [yes, y]", LISTS.allowlist)).toBe('command_allowlist: ["yes", y]');
    expect(repairList(`approvals:\n  deny: '["a*","b*"]'\n`, LISTS.deny)).toBe(
      'approvals:\n  deny: ["a*", "b*"]\n',
    );
  });

  it.each([
    ["config-broken", "approvals:\n  mode: manual\n  deny:\n    - *prune*\n", 4, /in quotes: a leading \*/],
    ["an alias named earlier in a comment", "# *prune*\ndeny:\n  - *prune*\n", 3, /in quotes/],
    ["a tab", "approvals:\n\tmode: manual\n", 2, /spaces, not tabs/],
    ["a tab after a dash", "a:\n  - \tls\n", 2, /spaces, not tabs/],
    ["an open quote", 'a: "b\nc: d\n', 1, /Close the quote/],
    ["a no-break space", "a:\n  b:\u00a0c\n  d: e\n", 2, /no-break space/],
    ["a pasted fence", "```yaml\na: 1\n```\n", 1, /lines that were pasted/],
    ["a template", "a: 1\nkey: {{ secret }}\n", 2, /in quotes/],
    ["an anchor set twice", "a: &x 1\nb: &x 2\n", 2, /its own name/],
    ["a Windows path", 'a: "C:\\dir"\n', 1, /single quotes/],
    ["Latin-1", Buffer.from("a: 1\nb: café\n", "latin1"), 2, /Save it as UTF-8/],
  ])("%s: gives the line and a hint", (_, yaml, line, hint) => {
    const { entries, findings, repairable } = review(yaml);
    expect([entries, repairable]).toEqual([null, []]);
    expect(findings).toMatchObject([
      { rule: "config_broken", severity: "critical", line, reason: expect.stringMatching(hint) },
    ]);
    expect(findings[0]!.reason).toContain("deny rules, hooks and write gates inactive");
  });
});

describe("editing", () => {
  it.each([
    [
      "config-rewrite",
      '# reviewed quarterly\napi_key: ${MODEL_KEY}\ncommand_allowlist:\n  - git status  # read only\n«  - "podman *"\n»custom: {keep: yes}\n',
    ],
    ["a BOM and CRLF", "\uFEFFcommand_allowlist:\r\n«- podman *\r\n»- ls\r\n"],
    ["the only entry", "command_allowlist:\n«  - podman *\n»mode: off\n"],
    ["no final newline", "command_allowlist:\n  - ls«\n  - podman *»"],
    ["a flow list", 'command_allowlist: [«"podman *", »ls] # two\n'],
    ["two copies", "command_allowlist:\n«  - podman *\n»  - ls\n«  - 'podman *'\n»"],
    ["an alias among the entries", "a: &p podman *\ncommand_allowlist:\n«  - *p\n»  - ls\n"],
    ["a mapping beside it", "command_allowlist:\n  - echo a: b\n«  - podman *\n»"],
    [
      "a shadowed copy of the key",
      "command_allowlist: [podman *]\ncommand_allowlist:\n  - ls\n«  - podman *\n»",
    ],
  ])("%s: removes only the entry's bytes", (_, marked) => {
    expect(replaceEntry(marked.replace(/[«»]/g, ""), "podman *")).toBe(marked.replace(/«[^»]*»/g, ""));
  });

  it("leaves an anchor's other users as they are", () => {
    expect(replaceEntry("a: &l [ls, pwd]\ncommand_allowlist: *l\n", "ls")).toBe(
      'a: &l [ls, pwd]\ncommand_allowlist: ["pwd"]\n',
    );
    expect(() => replaceEntry("a: 1\ncommand_allowlist: &l [ls]\nb: *l\n", "ls")).toThrow(
      /line 2.*other settings/,
    );
  });

  it("revokes from a string", () => {
    expect(entriesOf(parseConfig(replaceEntry("command_allowlist: make *\n", "make *")))).toEqual([]);
  });

  it("narrows in place, in the file's own line endings", () => {
    const yaml = "command_allowlist:\r\n  - git * # vcs\r\n  - git diff\r\n";
    expect(replaceEntry(yaml, "git *", ["git log *", "git diff", "git status"])).toBe(
      'command_allowlist:\r\n  - "git log *"\r\n  - "git status" # vcs\r\n  - git diff\r\n',
    );
  });

  it.each([
    ["git *", "git log *", undefined],
    ["recursive delete", "rm -r build", undefined],
    ["git log *", "git *", /does not/],
    ["ls ?", "ls *", /does not/],
    ["recursive delete", "rm *", /does not/],
    ["git *", "git log | head", /a pipe/],
    ["*", "recursive delete", /rule key/],
    ["mysql *", "mysql -pHunter2Hunter2", /^(?!.*Hunter2).*secret/],
  ])("narrowing %j to %j", (entry, narrower, objection) => {
    const narrow = () => requireNarrower(entry, [narrower]);
    if (objection) expect(narrow).toThrow(objection);
    else expect(narrow).not.toThrow();
  });
});
