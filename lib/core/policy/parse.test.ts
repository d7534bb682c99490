import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DEFAULT_POLICY, modeFor, parsePolicy } from ".";

const FULL = `mode: manual
agents: { sales: { mode: observe } }
hold_seconds: 120
undo_seconds: 600
headless: { cron: hold }
rate_limit: { changes_per_minute: 5 }
trusted_hosts: [Get.Example.com.]
deny: ["git push --force*"]
boundaries: [{ name: Payroll, hosts: ["*.pay.example", "bücher.example"], tools: ["*_salary_*", wage] }]
tools:
  - match: "*set_rent"
    title: "Change {args.flat} from {before.rent} to {args.rent}"
    score: "args.rent < before.rent ? 6 : 3"
    inspect: { connector: crm, call: "GET /flats/{args.flat}" }
    undo: { connector: crm, call: "PATCH /flats/{result.id}", args: { rent: before.rent, notify: false } }
`;

function policyOf(text: string) {
  const parsed = parsePolicy(text);
  if (!parsed.ok) throw new Error(JSON.stringify(parsed.errors));
  return parsed.policy;
}

function errorsOf(text: string) {
  const parsed = parsePolicy(text);
  return parsed.ok ? [] : parsed.errors.map(({ line, message }) => `${line}: ${message}`);
}

const plain = (value: unknown) => JSON.parse(JSON.stringify(value));

describe("a valid policy", () => {
  it("keeps every key, and the defaults of those left out", () => {
    const policy = policyOf(FULL);
    expect(policy).toMatchObject({
      holdSeconds: 120,
      undoSeconds: 600,
      headless: { cron: "hold", single_query: "deny", unattended: "deny" },
      rateLimit: { changesPerMinute: 5, callsPerMinute: 600 },
      trustedHosts: ["get.example.com"],
    });
    expect(["sales", "other", "constructor"].map((agent) => modeFor(policy, agent))).toEqual([
      "observe",
      "manual",
      "manual",
    ]);
    expect(policy.boundaries.map(({ name }) => name)).toEqual([
      "Payroll",
      "Courts and justice ministries",
      "Government",
    ]);
    const undo = policy.tools[0].undo;
    const variables = { args: {}, before: { rent: 900 }, result: { id: "F-1" } };
    expect([undo.call(variables), undo.args.rent(variables), undo.args.notify(variables)]).toEqual([
      "PATCH /flats/F-1",
      900,
      false,
    ]);
  });

  it.each(["", "# nothing\n", "deny:\ntools:\nheadless:\n", "{}"])("reads %j as the default", (text) =>
    expect(plain(policyOf(text))).toEqual(plain(DEFAULT_POLICY)),
  );

  it.each([
    `\uFEFF${FULL}`,
    FULL.replaceAll("\n", "\r\n"),
    FULL.replaceAll("\n", "\r"),
    `---\n${FULL.replace("manual", "Manual")}`,
  ])("reads a file however it was saved (%#)", (text) =>
    expect(plain(policyOf(text))).toEqual(plain(policyOf(FULL))),
  );

  it.each(["mode: off", "%YAML 1.1\n---\nmode: off"])("reads off as a word in %j", (text) =>
    expect(policyOf(text).mode).toBe("off"),
  );

  it("lets a boundary replace the shipped one of its name", () => {
    const { boundaries } = policyOf("boundaries: [{ name: government, hosts: [tax.example] }]");
    expect(boundaries.map(({ name }) => name)).toEqual(["government", "Courts and justice ministries"]);
  });

  it("matches a boundary's hosts by label and its tools by word", () => {
    const [{ coversHost, coversTool }] = policyOf(FULL).boundaries;
    expect(["pay.example", "a.b.pay.example", "xn--bcher-kva.example"].map(coversHost)).not.toContain(false);
    expect(["repay.example", "pay.example.com"].map(coversHost)).not.toContain(true);
    expect(["hr_salary_set", "setSalary", "mcp__hr__raise_wage"].map(coversTool)).not.toContain(false);
    expect(["salaryman_list", "place_wager"].map(coversTool)).not.toContain(true);
  });
});

describe("a policy with errors", () => {
  it("lists every one by line, with suggestions", () => {
    const text =
      "mdoe: off\nhold_seconds: 301\nheadless:\n  cron: aprove\ntools:\n  - match: a\n    scor: 3\n  - score: 11\n";
    expect(errorsOf(text)).toEqual([
      "1: mdoe is not a known key. Did you mean mode?",
      "2: hold_seconds must be a whole number from 1 to 300.",
      '4: headless.cron cannot be "aprove". Did you mean approve?',
      "7: tools[0].scor is not a known key. Did you mean score?",
      "8: tools[1].match is missing.",
      "8: tools[1].score cannot be used: write a whole number from 0 to 10, or a CEL expression in quotes.",
    ]);
  });

  const bomb = ["a0: &a0 [x, x, x, x, x, x, x, x, x]"];
  for (let level = 1; level < 10; level += 1)
    bomb.push(`a${level}: &a${level} [${Array(9).fill(`*a${level - 1}`)}]`);

  it.each([
    ["mode: smart\ndeny:\n  - *prune*\n", /^3: .*must be in quotes/],
    ["mode: smart\ndeny: [a\n", /^2: This is not valid YAML/],
    ["mode: smart\nmode: off\n", /^2: mode appears twice/],
    ["mode: smart\n---\nmode: off\n", /^2: A policy is one YAML document/],
    ["mode: false", /^1: mode cannot be false/],
    ["hold_seconds: 0", /from 1 to 300/],
    ["deny: rm *", /^1: deny must be a list/],
    ["deny:\n  - echo a: b", /^2: deny\[0\] must be text/],
    ["- mode: off", /The policy must be a mapping/],
    ["__proto__: { mode: off }", /not a known key/],
    ["trusted_hosts: [https://example.com/]", /write only the host/],
    ["boundaries:\n  - name: A\n  - name: a\n", /^3: .*earlier boundary/],
    ["boundaries:\n  - name: Government\n  - name: Tax\n", /^3: .*would block nothing/],
    ["tools:\n  - match: a\n    score: 'args.x +'\n", /^3: tools\[0\].score cannot be used/],
    ["tools:\n  - match: a\n    title: '{result.id}'\n", /^3: .*result/],
    ["tools:\n  - match: a\n    inspect: { call: x }\n", /^3: tools\[0\].inspect.connector is missing/],
    ["deny: !!js/function x", /reads as a YAML tag/],
    ["tools: &a [*a]", /inside the value that it stands for/],
    [bomb.join("\n"), /aliases/],
    [`deny: ${"[".repeat(50_000)}`, /nested too deeply|not valid YAML/],
    [`# ${"x".repeat(256 * 1024)}`, /limit of 256 KiB/],
  ])("refuses case %#", (text, error) => expect(errorsOf(text)[0]).toMatch(error));

  it("never throws", () => {
    const property = fc.property(fc.nat(FULL.length), fc.nat(20), fc.string(), (at, length, noise) => {
      for (const error of errorsOf(FULL.slice(0, at) + noise + FULL.slice(at + length)))
        expect(error).toMatch(/^[1-9]\d*: \S/);
    });
    fc.assert(property, { seed: 4, numRuns: 300 });
  });
});
