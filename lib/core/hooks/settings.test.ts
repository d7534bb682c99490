import { describe, expect, it } from "vitest";
import { hookAgentNamed } from "./agents";
import { entriesFor } from "./entries";
import { HookSettings } from "./settings";
import { trustHash } from "./toml-settings";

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
    ["codex", ""],
    ["codex", '\uFEFF# mine\r\nmodel = "m"  # this\r\n\r\n[tui]\r\nbig = 9007199254740993\r\n'],
    ["codex", `note = """\n[[hooks.PreToolUse]]\n"""\nlist = [\n[1],\n]\n\n${THEIR_TABLE}# the end\n`],
  ])("are added to and taken from %s's %j with nothing else changed", (name, text) => {
    const { open, entries, moved } = agentFile(name);
    const added = open(open(text).with(entries));
    expect(added.has(entries)).toBe(true);
    expect(added.with(entries)).toBe(added.text);
    if (text.includes("\r\n")) expect(added.text).not.toMatch(/[^\r]\n/);
    expect(added.with(moved)).toBe(open(text).with(moved));
    expect(added.without()).toBe(text);
  });

  it.each([
    ["claude", '{"a": 1 "b": 2}', "not valid JSON (CommaExpected on line 1)"],
    ["claude", "[]", "does not hold a JSON object"],
    ["gemini", '{"hooks": {"BeforeTool": {}}}', "hooks.BeforeTool is not a list"],
    ["codex", 'a = 1\nkey = "secret', "not valid TOML (line 2)."],
    ["codex", "[hooks]\nPreToolUse = []\n", "written inline"],
  ])("refuses %s's %j", (name, text, cause) => {
    const { open, entries } = agentFile(name);
    expect(() => open(text).with(entries)).toThrow(cause);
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
    expect(disabled.with(entries)).toBe(whole);
  });

  it("hashes a hook as Codex 0.177 does", () => {
    expect(trustHash("PreToolUse", { type: "command", command: "true", timeout: 330 })).toBe(
      "sha256:f44c2a8a339e08d3be7605474444e9bb33b08ef1eff66937b290d9a812171d7b",
    );
  });

  it("says what would switch the hook off, and names other hooks without their arguments", () => {
    expect(agentFile("claude").open('{"disableAllHooks": true}').whyOff()).toBe("disableAllHooks is true");
    expect(agentFile("codex").open("[features]\nhooks = false").whyOff()).toBe("features.hooks is false");
    expect(agentFile("gemini").open('{"hooksConfig": {"disabled": ["countersign"]}}').whyOff()).toContain(
      "names",
    );
    expect(agentFile("claude").open(`{"hooks": {"PreToolUse": [${THEIRS}]}}`).otherHooks()).toEqual([
      "hook lint",
    ]);
  });
});
