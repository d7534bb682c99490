import { describe, expect, it } from "vitest";
import { hookAgentNamed } from "../../agents/all";
import { entriesFor } from "../entries";
import { HookSettings } from "./hook-settings";
import { otherHooks } from "./other-hooks";
import { trustHash } from "./toml";

function agentFile(name: string) {
  const agent = hookAgentNamed(name);
  const launched = (node: string) => entriesFor(agent, `${node} /h/countersign/hook.cjs`);
  const open = (text: string) => new HookSettings(agent, ["/h/file"], text);
  return { open, entries: launched("node"), moved: launched("/new/node") };
}

const THEIRS = '{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "lint --key x" }] }';
const THEIR_TABLE = '[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = "lint"\n';

describe("hooks in an agent's settings", () => {
  it.each([
    ["claude", "{}"],
    ["claude", '{"model":"m"}'],
    ["claude", `{\n    "hooks": {\n        "PreToolUse": [\n            ${THEIRS}\n        ]\n    }\n}\n`],
    ["claude", `{"hooks": 1, "hooks": {"PreToolUse": [${THEIRS}], "Stop": []}}`],
    ["gemini", '\uFEFF{\r\n\t// mine, all of it\r\n\t"a": [1,2] // one, two\r\n}\r\n'],
    ["gemini", '{\n  "a": 1, /* last */\n}'],
    ["gemini", "{\n  // nothing yet\n}\n"],
    ["cursor", '{\n  "version": 1,\n  "hooks": {\n    "preToolUse": [{ "command": "./lint.sh" }]\n  }\n}\n'],
    [
      "openclaw",
      "{\n  // mine\n  tools: { codeMode: false },\n  plugins: { allow: ['a',], load: { paths: ['/b'] } },\n}\n",
    ],
    ["codex", ""],
    ["codex", "features = { memories = true } # mine\r\n"],
    ["codex", "features = {}\n"],
    ["codex", '["features"]\nmemories = true\n'],
    ["codex", "[features] # mine\nunified_exec_tty = true # also mine\n"],
    ["codex", "[features]\r\nmemories = true\r\n\r\n[tui]\r\na = 1\r\n"],
    ["codex", "\uFEFFfeatures.memories = true\n"],
    ["codex", "[profiles.a.features]\nunified_exec_tty = true\n"],
    ["codex", '\uFEFF# mine\r\nmodel = "m"  # this\r\n\r\n[tui]\r\nbig = 9007199254740993\r\n'],
    ["codex", `note = """\n[[hooks.PreToolUse]]\n"""\nlist = [\n[1],\n]\n\n${THEIR_TABLE}# the end\n`],
  ])("are added to and taken from %s's %j with nothing else changed", (name, text) => {
    const { open, entries, moved } = agentFile(name);
    const added = open(open(text).with(entries));
    expect(added.has(entries)).toBe(true);
    expect(added.with(entries)).toBe(added.text);
    if (text.includes("\r\n")) expect(added.text).not.toMatch(/[^\r]\n/);
    expect(added.openBypass()).toBeUndefined();
    expect(open(added.with(moved)).values).toEqual(open(open(text).with(moved)).values);
    expect(added.without()).toBe(text);
  });

  it.each([
    ["claude", '{"a": 1 "b": 2}', "not valid JSON (line 1)"],
    ["claude", "[]", "does not hold a JSON object"],
    ["gemini", '{"hooks": {"BeforeTool": {}}}', "hooks.BeforeTool is not a list"],
    ["codex", 'a = 1\nkey = "secret', "not valid TOML (line 2)."],
    ["codex", "[hooks]\nPreToolUse = []\n", "written inline"],
  ])("refuses %s's %j", (name, text, cause) => {
    const { open, entries } = agentFile(name);
    expect(() => open(text).with(entries)).toThrow(cause);
  });

  it("names no event in Claude Code's settings for which an older release would ignore them all", () => {
    const { open, entries } = agentFile("claude");
    const named = JSON.stringify({ hooks: { PreSkillShellCommand: [{ hooks: [entries.PreToolUse] }] } });
    for (const text of ["{}", named]) {
      const { hooks } = JSON.parse(open(text).with(entries));
      expect(Object.keys(hooks)).toEqual(["PreToolUse", "PostToolUse", "PostToolUseFailure"]);
    }
  });

  it("keeps Codex's trust in a hook that was added after ours", () => {
    const { open, entries } = agentFile("codex");
    const theirs = (place: number) =>
      `${THEIR_TABLE}[hooks.state."/h/file:pre_tool_use:${place}:0"]\ntrusted_hash = "t"\n`;
    expect(open(open("").with(entries) + theirs(1)).without()).toBe(theirs(0));
  });

  it("mends a hook that Codex would skip", () => {
    const { open, entries } = agentFile("codex");
    const whole = open("a = 1\n").with(entries);
    const disabled = open(whole.replace("trusted_hash", "enabled = false\ntrusted_hash"));
    expect(disabled.has(entries)).toBe(false);
    expect(open(disabled.with(entries)).values).toEqual(open(whole).values);
  });

  it("hashes a hook as Codex 0.177 does", () => {
    expect(trustHash("PreToolUse", { type: "command", command: "true", timeout: 330 })).toBe(
      "sha256:f44c2a8a339e08d3be7605474444e9bb33b08ef1eff66937b290d9a812171d7b",
    );
  });

  it("says what would switch the hook off", () => {
    expect(agentFile("claude").open('{"disableAllHooks": true}').whyOff()).toBe("disableAllHooks is true");
    expect(agentFile("codex").open("[features]\nhooks = false").whyOff()).toBe("features.hooks is false");
    expect(agentFile("gemini").open('{"hooksConfig": {"disabled": ["countersign"]}}').whyOff()).toContain(
      "names",
    );
    expect(agentFile("openclaw").open("{ plugins: { deny: ['countersign'] } }").whyOff()).toContain("deny");
  });

  it("leaves Codex's typing on only when asked, and says so", () => {
    const { open, entries } = agentFile("codex");
    const kept = open(open(open("a = 1\n").with(entries)).with(entries, { keepBypass: true }));
    expect([kept.has(entries), kept.without()]).toEqual([true, "a = 1\n"]);
    expect(kept.openBypass()).toContain("type commands");
  });

  it("keeps a feature that was added beside ours", () => {
    const { open, entries } = agentFile("codex");
    expect(
      open(`${open("").with(entries)}memories = true\n`)
        .without()
        .trim(),
    ).toBe("[features]\nmemories = true");
  });

  it("starts no list of allowed plugins for OpenClaw, and leaves its scripts confined", () => {
    const { open, entries } = agentFile("openclaw");
    const added = open(open("{ plugins: { allow: [] } }").with(entries));
    const tools = { codeMode: { enabled: "auto", executor: "quickjs" } };
    expect(added.values).toEqual({
      plugins: {
        allow: [],
        load: { paths: ["/h/countersign/plugin"] },
        entries: { countersign: { enabled: true } },
      },
      tools,
    });
    expect(open(added.without()).values).toEqual({ plugins: { allow: [] }, tools });
  });

  it.each(["{ $include: './base.json5' }", "{ tools: { $include: './tools.json5' } }"])(
    "leaves OpenClaw's Code Mode to the file that %s includes",
    (text) => {
      const { open, entries } = agentFile("openclaw");
      expect(open(text).with(entries)).not.toContain("codeMode");
    },
  );

  it("names each other hook by its script or program, and by no other argument", () => {
    const commands = [
      "python3 push_gate.py",
      "python3 -u cwd_gate.py --key k1",
      "if [ -f g.sh ]; then sh g.sh; fi",
      '"$CLAUDE_PROJECT_DIR"/hooks/check.sh',
      "KEY=k2 npx -y guard k3",
      "jq .a",
      "jq .b",
    ];
    const hooks = [
      ...commands.map((command) => ({ command })),
      { type: "http", url: "https://a.example/k4" },
    ];
    expect(otherHooks(hookAgentNamed("claude"), { hooks: { PreToolUse: [{ hooks }] } })).toEqual(
      ["push_gate.py", "cwd_gate.py", "g.sh", "/hooks/check.sh", "guard", "jq", "jq (2)", "of type http"].map(
        (name) => `hook ${name}`,
      ),
    );
  });
});
