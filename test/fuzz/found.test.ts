// Inputs that once crashed a parser or took it minutes. Commands are text to classify, and none is run.
import { expect, it, vi } from "vitest";
import { Parser } from "yaml";
import { saysNotFound } from "@/lib/core/connectors/results";
import { replaceEntry } from "@/lib/core/hermes/allowlist/edit";
import { editConfig } from "@/lib/core/hermes/config-edit";
import { assessPosture } from "@/lib/core/hermes/posture/assess";
import { setSkillDisabled } from "@/lib/core/hermes/posture/disabled-skills";
import { readConfig } from "@/lib/core/hermes/posture/read-config";
import { HOOK_AGENTS } from "@/lib/core/agents/all";
import { isOurs } from "@/lib/core/hooks/entries";
import { HookSettings } from "@/lib/core/hooks/settings/hook-settings";
import { declaredName } from "@/lib/core/incidents/skill";
import { mirroredContent } from "@/lib/core/mirror/content";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { prependEntry } from "@/lib/core/policy/amend";
import { parsePolicy } from "@/lib/core/policy/parse";
import { assess } from "@/lib/core/risk/assess";
import { shortened } from "@/lib/core/risk/code/evaluate/members";
import { judgeCode } from "@/lib/core/risk/code";
import { EFFORT_LIMIT } from "@/lib/core/shell/machine";
import { parseBaseline } from "@/lib/core/skills/baseline";
import { scanSkills } from "@/lib/core/skills/scan";

it("keeps a callee's name short, since every call reads it", () => {
  expect(shortened(`f${"()".repeat(2000)}.unlink`)).toMatch(/^f.{1,200}\.unlink$/);
});

it("still sees the call that ends a long chain", () => {
  const code = `import shutil\nf${"()".repeat(2000)}(shutil.rmtree("/"))`;
  expect(assess({ tool: "execute_code", args: { code } }, DEFAULT_POLICY).blockedBy).toBeDefined();
});

it("ends the walk of a script that keeps asking for more than it can afford", () => {
  const code = `a = [${"'a/b',".repeat(2000)}]\n${"str(a)\n".repeat(500)}`;
  expect(judgeCode(code, "python", { trustedHosts: [] }).effort).toBeGreaterThan(EFFORT_LIMIT);
});

it.each(["HOME=/LONG; : ~", "OLDPWD=/LONG; : ~-", "HOME=/LONG; rm a"])(
  "charges for each use in %s",
  (shape) => {
    const [setting, use] = shape.replace("LONG", "x".repeat(20_000)).split(";");
    const command = `${setting}${`;${use}`.repeat(500)}`;
    expect(assess({ tool: "terminal", args: { command } }, DEFAULT_POLICY).blockedBy?.rule).toBe(
      "too_complex",
    );
  },
);

it("refuses a baseline that is not JSON without quoting it", () => {
  expect(() => parseBaseline("password: hunter22")).toThrow(/^This is not valid JSON\.$/);
});

it("refuses an agent's settings that nest too deeply to read", () => {
  const text = `{"a":${"[".repeat(50_000)}`;
  expect(() => new HookSettings(HOOK_AGENTS[0]!, ["settings.json"], text)).toThrow(
    "settings.json was left as it is. It is nested too deeply.",
  );
});

it.each(["mode: &a [*a]", "deny: &a { b: [*a] }"])("refuses the endless value in %s", (text) => {
  const message = expect.stringContaining("*a is inside the value that it stands for");
  expect(parsePolicy(`# Ours\n${text}`)).toEqual({ ok: false, errors: [{ line: 2, message }] });
});

it("refuses a policy that has a mapping where a word belongs", () => {
  const message = expect.stringContaining('mode cannot be {"toString":1}');
  expect(parsePolicy("mode: { toString: 1 }")).toEqual({ ok: false, errors: [{ line: 1, message }] });
});

it("reviews a config that has a mapping where a word belongs", () => {
  const read = readConfig(Buffer.from("approvals: { mode: &a [{ toString: 1 }], cron_mode: *a }"));
  expect(read).toHaveProperty("config");
  expect(assessPosture({ read, facts: {}, baseline: "production" }).findings).not.toEqual([]);
});

it("says when YAML for Hermes nests too deeply to read", () => {
  expect(readConfig(Buffer.from("? ".repeat(5000)))).toEqual({
    problem: expect.stringContaining("it is nested too deeply"),
  });
});

it("keeps a policy's text out of the process's warnings", () => {
  const warn = vi.spyOn(process, "emitWarning");
  expect(parsePolicy("!!binary aHVudGVyMjI=: 1").ok).toBe(false);
  expect(warn).not.toHaveBeenCalled();
  warn.mockRestore();
});

it.each([
  [
    "lines",
    (text: string) => editConfig(text, { op: "remove", path: ["a"], value: "ls" }),
    `a:\r\n${"- ls\r\n# stays\r\n- pwd\r\n".repeat(50)}- ls\r\n- ls`,
    `a:${"\r\n# stays\r\n- pwd".repeat(50)}`,
  ],
  [
    "an allowlist",
    (text: string) => replaceEntry(text, "ls *", ["ls -l"]),
    `command_allowlist: [${"ls *, 'ls *', ".repeat(50)}pwd,\n  ls *, # goes\n  ls *]\n`,
    'command_allowlist: ["ls -l", pwd,\n  ]\n',
  ],
  [
    "other spellings",
    (text: string) => setSkillDisabled(text, "a", false),
    `skills: { disabled: [b${Array.from({ length: 50 }, (_, spaces) => `, "a${" ".repeat(spaces)}"`).join("")}] }`,
    "skills: { disabled: [b] }",
  ],
])("takes all copies out of %s without reading the file again for each", (_, remove, before, after) => {
  const parse = vi.spyOn(Parser.prototype, "parse");
  expect(remove(before)).toBe(after);
  expect(parse.mock.calls.length).toBeLessThan(10);
  expect(parse).toHaveBeenCalled();
  parse.mockRestore();
});

it.each([
  ["a skill's name", declaredName],
  ["a skill's dependencies", (content: Buffer) => scanSkills([{ path: "SKILL.md", content }])],
  ["a mirrored config", (content: Buffer) => mirroredContent("config.yaml", content)],
])("does not quote the line of each YAML error in %s", (_, read) => {
  const parse = vi.spyOn(Parser.prototype, "parse");
  read(Buffer.from("---\ndependencies: }}}\n---\n# A\n"));
  // The library follows lines only in order to quote them, and searches the whole line for each error on it.
  expect(parse).toHaveBeenCalled();
  for (const parser of parse.mock.contexts) expect(parser).toHaveProperty("onNewLine", undefined);
  parse.mockRestore();
});

it("refuses YAML whose depth overflows the library's own parser", () => {
  const bytes = Buffer.from(`${"- ".repeat(20_000)}a\nb: 1\n`);
  expect(readConfig(bytes)).toEqual({ problem: expect.stringContaining("it is nested too deeply") });
  expect(String(mirroredContent("config.yaml", bytes))).toContain("it is not valid YAML");
});

it("reads a connector's error that has a mapping where a code belongs", () => {
  expect(saysNotFound({ status: { toString: 1 } })).toBe(false);
  expect(saysNotFound({ status: { toString: 1 }, code: 404 })).toBe(true);
});

it("leaves alone a hook that has a mapping where its command belongs", () => {
  expect(isOurs({ command: { toString: 1 } })).toBe(false);
});

it.each(["!!set {a}", "!!omap [mode: off]", "%YAML 1.1\n---\nagents: !!set {sales}"])(
  "refuses the policy %j, which would read as empty",
  (text) =>
    expect(parsePolicy(text)).toMatchObject({
      ok: false,
      errors: [{ message: expect.stringContaining("YAML tag") }],
    }),
);

it("amends a policy whose lines end in a lone CR", () => {
  expect(prependEntry("# Ours\rmode: manual\rdeny:\r  - a\r", "deny", "b")).toMatch(
    /^# Ours\nmode: manual\ndeny:\n {2}- "?b"?\n {2}- a\n$/,
  );
});
