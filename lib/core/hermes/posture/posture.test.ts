import { describe, expect, it } from "vitest";
import { parseConfig } from "../config";
import { planConnect, planWriteGates } from "../gate-settings";
import { type HostFacts, reviewPosture } from ".";
import { assessPosture } from "./assess";
import { type Baseline, BASELINES } from "./baselines";
import { disabledSkills, setSkillDisabled } from "./disabled-skills";
import { loosenings } from "./drift";
import { fixDiff } from "./fix-diff";
import { shellHooks } from "./hooks";
import { readConfig } from "./read-config";

const INSTALLED: HostFacts = { plugin: "installed", switches: [], signingVariables: [] };
const KEY = "sk-proj-4f9aQ7Lm2Xc8Vb1Nn6Zr3Tt5Yy0Uu";
const HOOK = "hooks:\n  pre_tool_call:\n    - command: approval-hook\n";

const connected = (source = "") => planConnect({ after: source, records: [] }).at(-1)?.after ?? source;
const review = (source: string, facts: HostFacts = {}) => reviewPosture(Buffer.from(source), facts);
const assess = (source: string, baseline: Baseline = "laptop", facts = INSTALLED) =>
  assessPosture({ read: readConfig(Buffer.from(source)), facts, baseline });
const found = (...args: Parameters<typeof assess>) =>
  assess(...args).findings.map(({ severity, rule }) => `${severity} ${rule}`);

function fixed(source: string, rule: string) {
  const { fix } = assess(source).findings.find((finding) => finding.rule === rule)!;
  return "edit" in fix ? fix.edit(source) : fix.step;
}

function hookFacts(source: string, consented: boolean, scripts = "a"): HostFacts {
  const hooks = shellHooks(parseConfig(source).settings).map(({ id }) => ({ id, consented, scripts }));
  return { ...INSTALLED, hooks };
}

it.each(["local", "EMPTY", "not-needed", "sk-no-key-required", "your-key-here"])("%s is no secret", (key) => {
  expect(found(`model:\n  api_key: ${key}\n`)).not.toContain("medium inline_secret");
});

describe("a connected profile", () => {
  it("has nothing to answer for on a laptop once its write gates are on", () => {
    expect(found(connected())).toEqual([
      "medium write_gate_off",
      "medium write_gate_off",
      "low skill_guard_off",
    ]);
    expect(found(planWriteGates({ after: connected(), records: [] }).at(-1)!.after)).toEqual([]);
  });

  it("has what connect set explained, until the gate is gone", () => {
    expect(assess(connected()).explained.map(({ setting }) => setting)).toContain(
      "plugins.hook_callback_timeout: 330",
    );
    const gone = [connected(), "laptop", { plugin: "missing" }] as const;
    expect(assess(...gone).explained).toEqual([]);
    expect(found(...gone)[0]).toBe("critical gate_not_loaded");
  });

  it("answers for single-query mode, and for a gate that runs outside Hermes", () => {
    const source = "approvals: {single_query_mode: approve}\nplugins: {isolation: host}";
    expect(found(connected(source))).toEqual(
      expect.arrayContaining(["high gate_isolated", "medium headless_approve"]),
    );
  });

  it("does not fail the offline review merely for never having been connected", () => {
    const { findings } = reviewPosture(null, { plugin: "missing" });
    expect(findings[0]).toMatchObject({ rule: "gate_not_loaded", severity: "medium" });
  });
});

describe("values, as Hermes takes them", () => {
  it.each([
    ["approvals: {mode: no}", "approvals.mode", "off"],
    ["approvals: {mode: ' OFF '}", "approvals.mode", "off"],
    ["approvals: {mode: 'false'}", "approvals.mode", "manual"],
    ["approvals: {mode: }", "approvals.mode", "manual"],
    ["approvals:", "approvals.mode", "smart"],
    ["approvals: {mode: manual, mode: off}", "approvals.mode", "off"],
    ["x: &x {mode: off}\napprovals: {<<: *x}", "approvals.mode", "off"],
    ["approvals: {cron_mode: 'off'}", "approvals.cron_mode", "approve"],
    ["approvals: {cron_mode: yes}", "approvals.cron_mode", "deny"],
    ["curator: {consolidate: 'false'}", "curator.consolidate", true],
    ["hooks_auto_accept: 1", "hooks_auto_accept", false],
    ["checkpoints: true", "checkpoints.enabled", true],
    ["max_turns: 40", "agent.max_turns", 40],
    ["curator: {backup: {keep: 0}}", "curator.backup.keep", 1],
  ])("%j", (source, name, value) => expect(review(source).settings[name]).toBe(value));

  it.each(["approvals:\n  mode: off\n", "\uFEFFapprovals:\r\n    mode:   off\r\n"])(
    "config-shape: a bare off is critical in %j",
    (source) => {
      const { settings, findings } = review(source);
      expect(settings["approvals.mode"]).toBe("off");
      expect(findings[0]).toMatchObject({ rule: "approvals_off", severity: "critical", line: 2 });
    },
  );

  it("config-shape: yes turns a write gate on, and 1 does not", () => {
    const { settings, findings } = review("skills:\n  write_approval: yes\nmemory:\n  write_approval: 1\n");
    expect(settings).toMatchObject({ "skills.write_approval": true, "memory.write_approval": false });
    expect(findings.filter(({ rule }) => rule === "write_gate_off")).toMatchObject([
      { line: 4, reason: expect.stringContaining("memory.write_approval is 1, which Hermes reads as off") },
    ]);
  });

  it("leaves a file that does not parse to others offline, and says so in the console", () => {
    const broken = "approvals:\n  deny:\n    - *prune*\n";
    expect(review(broken)).toEqual({ settings: {}, findings: [] });
    expect(assess(broken).findings).toMatchObject([
      { rule: "config_unreadable", severity: "critical", cause: expect.stringContaining("line 3") },
    ]);
  });

  it("ends on an alias that contains itself", () => {
    expect(review("a: &a [*a]\napprovals: {mode: *a}").settings["approvals.mode"]).toBe("manual");
  });
});

const UNSAFE: [rule: string, source: string, facts?: HostFacts][] = [
  ["approvals_off", "approvals:\n  mode: off # for the demo\n"],
  ["approvals_smart", ""],
  ["headless_approve", "approvals: {cron_mode: allow}\n"],
  ["headless_approve", "delegation:\n  subagent_auto_approve: 'yes'\n"],
  ["transport_fallback", "security:\n  approval:\n    transport_fallback: builtin\n"],
  ["yolo", "", { switches: ["HERMES_YOLO_MODE"] }],
  ["gate_not_loaded", "", { switches: ["HERMES_SAFE_MODE"] }],
  ["container_skips_checks", "terminal: {backend: modal}\n"],
  ["container_skips_checks", "", { backend: "docker" }],
  ["skill_guard_off", ""],
  ["skill_inline_shell", "skills: {inline_shell: true}\n"],
  ["hooks_auto_accept", "hooks_auto_accept: yes\n"],
  ["hook_fails_open", `${HOOK}      fail_closed: "true"\n`],
  ["hook_fails_open", HOOK],
  ["hook_timeout", `${HOOK}      timeout: 600\n`],
  ["webhook_unsigned", "hooks:\n  outbound:\n    - url: https://log.example/a\n"],
  ["webhook_unsigned", "hooks:\n  outbound:\n    - {url: 'https://log.example/a', secret_env: UNSET}\n"],
  ["inline_secret", `model:\n  api_key: ${KEY}\n`],
  ["background_review", ""],
  ["curator_consolidation", "curator: {consolidate: true}\n"],
  ["curator_backups", "curator: {backup: {enabled: false}}\n"],
  ["curator_backups", "curator: {backup: {keep: 1}}\n"],
  ["ledger_off", "skills: {ledger: off}\n"],
  ["ledger_cap", "skills: {ledger_max_bytes: 4096}\n"],
  ["checkpoints_off", "checkpoints: false\n"],
  ["skill_create_dir", "skills:\n  create_dir: /srv/skills\n"],
  ["shared_skills_writable", "", { writableSkillFolders: ["/srv/skills"] }],
  ["lazy_installs", ""],
  ["turn_budget", "max_turns: 9000\n"],
  ["time_budget", "agent: {gateway_timeout: 0}\n"],
  ["destructive_slash_confirm", "approvals: {destructive_slash_confirm: false}\n"],
  ["mcp_reload_confirm", "approvals: {mcp_reload_confirm: no}\n"],
  ["gateway_open", "discord: {allow_all_users: true}\n"],
  ["gateway_open", "telegram: {allow_from: ['*']}\n"],
  ["gateway_open", "platforms: {webhook: {extra: {secret: INSECURE_NO_AUTH}}}\n"],
  ["gateway_open", "", { switches: ["GATEWAY_ALLOW_ALL_USERS"] }],
  ["setting_from_variable", "approvals:\n  mode: ${MODE}\n"],
];

describe("findings", () => {
  it.each(UNSAFE)("%s in %j %j, and each edit ends its finding", (rule, own, more) => {
    const [source, facts] = [connected(own), { ...INSTALLED, ...more }];
    const findings = assess(source, "production", facts).findings.filter((finding) => finding.rule === rule);
    expect(findings).not.toEqual([]);
    for (const { id, fix } of findings) {
      if ("step" in fix) expect(fix.step).toMatch(/\.$/);
      else
        expect(assess(fix.edit(source), "production", facts).findings.map((left) => left.id)).not.toContain(
          id,
        );
    }
  });

  it.each([
    "terminal: {backend: docker, docker_volumes: ['/srv:/srv']}\n",
    "model:\n  api_key: ${MODEL_KEY}\n  max_tokens: 4096\n",
    "mcp_servers: {crm: {headers: {Authorization: 'Bearer ${CRM}'}}}\n",
    "hooks:\n  outbound:\n    - {url: 'https://log.example/a', secret_env: HOOK_SECRET}\n",
    "telegram: {allow_from: [12345]}\n",
    "curator: {enabled: false, consolidate: true}\n",
    "skills: {ledger_max_bytes: 0}\n",
  ])("finds nothing in %j", (own) => {
    const facts = { ...INSTALLED, signingVariables: ["HOOK_SECRET"] };
    expect(found(connected(own), "laptop", facts)).toEqual(found(connected()));
  });

  it("asks more under each baseline", () => {
    expect(BASELINES.map((baseline) => found(connected(), baseline).length)).toEqual([3, 8, 11]);
  });

  it("gate-not-running: a hook without consent never runs, whatever fail_closed says", () => {
    const source = connected(`${HOOK}      fail_closed: true\n`);
    expect(found(source, "laptop", hookFacts(source, false))[0]).toBe("high hook_consent");
    expect(found(source, "laptop", hookFacts(source, true))).toEqual(found(connected()));
  });

  it("gate-timeout: 600 seconds is capped at 300, and may be cut to 30", () => {
    const source = `${HOOK}      timeout: 600\n      fail_closed: true\n`;
    const { reason } = review(source).findings.find(({ rule }) => rule === "hook_timeout")!;
    expect(reason).toMatch(/caps the wait at 300 s.*plugins\.hook_callback_timeout may cut it to 30 s/);
    expect(fixed(source, "hook_timeout")).toBe(
      `${source.replace("600", "300")}plugins:\n  hook_callback_timeout: 330\n`,
    );
  });

  it("keeps a BOM, CRLF and comments in a hook's fix, and refuses one that an alias shares", () => {
    const source = `\uFEFF${HOOK}# the end\n`.replaceAll("\n", "\r\n");
    expect(fixed(source, "hook_fails_open")).toBe(
      source.replace("# the", "      fail_closed: true\r\n# the"),
    );
    const shared = "hooks:\n  pre_tool_call:\n    - &h {command: a}\n  post_tool_call: [*h]\n";
    expect(() => fixed(shared, "hook_fails_open")).toThrow(/line 3.*anchor/);
  });

  it("shows no secret in a finding or a diff, and no line that does not change", () => {
    const source = `model: {api_key: ${KEY}}\napprovals:\n  timeout: 9\n  mode: off # ${KEY}\n${HOOK.replace("hook\n", `hook --token ${KEY}\n`)}`;
    expect(JSON.stringify(review(source))).not.toContain(KEY);
    const lines = fixDiff(source, fixed(source, "approvals_off"));
    expect(lines.map(({ kind, text }) => [kind, text.split(" #")[0]])).toEqual([
      ["same", "approvals:"],
      ["removed", "  mode: off"],
      ["added", "  mode: manual"],
    ]);
    expect(JSON.stringify(lines)).not.toContain(KEY);
  });
});

describe("loosening", () => {
  const between = (before: string, after: string, had: HostFacts = {}, has = had) =>
    loosenings(
      { settings: parseConfig(before).settings, facts: had },
      { settings: parseConfig(after).settings, facts: has },
    );

  it.each([
    ["approvals: {mode: manual}", "approvals: {}", "approvals.mode went from manual to smart (default)."],
    [
      "skills: {write_approval: true}",
      "skills: {write_approval: 1}",
      "skills.write_approval went from on to off.",
    ],
    ["agent: {max_turns: 50}", "agent: {max_turns: null}", "agent.max_turns went from 50 to unlimited."],
    ["approvals: {mode: manual}", "approvals: {mode: '${M}'}", "approvals.mode went from manual to ${M}."],
    ["", "command_allowlist: [recursive delete]", "command_allowlist gained “recursive delete”."],
    ["approvals: {deny: ['git push*']}", "", "approvals.deny lost “git push*”."],
    ["skills: {disabled: [mailer]}", "", "The skill mailer is no longer disabled."],
    ["", "plugins: {enabled: [rewriter]}", "The plugin rewriter was enabled."],
    ["terminal: {backend: docker}", "", "terminal.backend went from docker to local."],
    ["", "discord: {allow_all_users: yes}", "discord.allow_all_users now lets anyone wake the agent."],
    [HOOK, "", "The pre_tool_call hook approval-hook was removed."],
    [
      HOOK,
      HOOK.replace("hook\n", "hook --lax\n"),
      "The pre_tool_call hook approval-hook was added, or its command changed.",
    ],
    [`${HOOK}      fail_closed: true`, HOOK, "The pre_tool_call hook approval-hook no longer fails closed."],
  ])("%j to %j", (before, after, sentence) => expect(between(before, after)).toEqual([sentence]));

  it("sees a changed script, a changed plugin and a new switch with the config as it was", () => {
    const had = { ...hookFacts(connected(HOOK), true), pluginDigest: "a" };
    const has = {
      ...hookFacts(connected(HOOK), true, "b"),
      pluginDigest: "b",
      switches: ["HERMES_YOLO_MODE"],
    };
    expect(between(connected(HOOK), connected(HOOK), had, has)).toEqual([
      "The gate plugin’s code, or the console that it asks, changed.",
      "The script of the pre_tool_call hook approval-hook changed.",
      "HERMES_YOLO_MODE was turned on in .env.",
    ]);
  });

  it("is not tightening, respelling or connecting", () => {
    expect(between("approvals: {mode: off}\ncommand_allowlist: [ls]", "approvals: {deny: [rm*]}")).toEqual(
      [],
    );
    expect(between("skills: {write_approval: yes}", "# why\nskills:\n  write_approval: 'on'")).toEqual([]);
    expect(between("", connected(), { plugin: "missing" }, INSTALLED)).toEqual([]);
  });
});

describe("skills.disabled", () => {
  it("config-shape: a list written as a string becomes a real one, and keeps what was disabled", () => {
    const quarantined = setSkillDisabled(
      `skills:\n  disabled: '["old-mailer"]' # why\n`,
      "deploy-helper",
      true,
    );
    expect(quarantined).toBe(`skills:\n  disabled: ["old-mailer", "deploy-helper"] # why\n`);
    expect(setSkillDisabled(quarantined, "deploy-helper", false)).toBe(
      `skills:\n  disabled: ["old-mailer"] # why\n`,
    );
  });

  it.each([
    ["", []],
    ["skills:\n  disabled:\n", []],
    ["skills: {disabled: '[]'}", []],
    ["skills:\r\n  disabled: a, b\r\n", ["a, b"]],
    [`skills:\n  disabled: "['a', 'b',]"\n`, ["a", "b"]],
    ["skills:\n  disabled:\n    - ' a '\n    - 7\n", ["a", "7"]],
  ])("adds to and removes from %j", (source, names) => {
    const read = (text: string) => disabledSkills(parseConfig(text).settings);
    expect(read(setSkillDisabled(source, "new", true))).toEqual([...names, "new"]);
    for (const name of names) {
      expect(read(setSkillDisabled(source, name, false))).toEqual(names.filter((other) => other !== name));
    }
  });
});
