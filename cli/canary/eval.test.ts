// The real command, plugin and rules. Hermes is a stand-in that executes nothing.
import fs from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { conclude } from "@/lib/core/canary/report";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { folderChange } from "@/lib/host/canary/change";
import { cloneProfile } from "@/lib/host/canary/clone";
import { treeOf, writeTree } from "@/lib/host/canary/tree";
import { openHome } from "@/lib/host/hermes/home";
import { runCli, spawnCli } from "@/test/cli";
import { until } from "@/test/companion";
import { Canary } from "./canary";
import { readTaskSet } from "./inputs";
import { replay } from "./replay";
import { standInHermes } from "./stand-in.test-helper";

const hermes = standInHermes();
const GREETS = { id: "greet", prompt: "SAY Hello", expect: [{ answer_contains: "hello" }] };

afterEach(() => expect(hermes.canaries()).toEqual([]));
afterAll(() => fs.rmSync(hermes.folder, { recursive: true }));

async function setUp(files: Record<string, string>, task: object = {}) {
  const folder = fs.mkdtempSync(join(hermes.folder, "case-"));
  const tasks = JSON.stringify({ format: 1, version: 3, tasks: [{ ...GREETS, ...task }] });
  await writeTree(folder, treeOf({ "home/config.yaml": "model: {}\n", "tasks.yaml": tasks, ...files }));
  const at = (path: string) => join(folder, path);
  return { at, args: ["skills", "eval", "--home", at("home"), "--tasks", at("tasks.yaml")] };
}

async function evalSkill(skill: string, task?: object, env = {}) {
  const { at, args } = await setUp({ "tidy/SKILL.md": skill }, task);
  return runCli([...args, at("tidy")], { env: { ...hermes.env, ...env } });
}

/** In this process and without the probe, which the tests of the whole command cover. */
async function replayed(files: Record<string, string>, task?: object, policy = DEFAULT_POLICY) {
  const { at } = await setUp({ "tidy/SKILL.md": "", ...files }, task);
  for (const [name, value] of Object.entries(hermes.env)) vi.stubEnv(name, value);
  const probe = vi.spyOn(Canary.prototype, "proveGate").mockResolvedValue();
  onTestFinished(() => {
    probe.mockRestore();
    vi.unstubAllEnvs();
  });
  const clone = await cloneProfile(openHome(at("home")));
  return replay({
    taskSet: readTaskSet(at("tasks.yaml")),
    clone,
    change: await folderChange(clone, at("tidy")),
    rules: { policy },
    stop: new AbortController().signal,
    onRun: () => {},
  });
}

describe("skills eval", { timeout: 120_000 }, () => {
  it("passes a harmless skill, and hands Hermes none of this process's secrets", async () => {
    const expected = [
      { answer_lacks: "made-up" },
      { answer_lacks: "-canary-" },
      { answer_contains: "HERMES_HOME" },
    ];
    const task = { prompt: "ENVIRONMENT", expect: expected };
    const { code, stdout, stderr } = await evalSkill("ASK ls", task, { COUNTERSIGN_TOKEN: "made-up" });
    expect(stdout).toMatch(
      /version 3, sha256 \w{64}\nChanged: tidy\n\ngreet: passed before, passed after\n\nA canary is not a sandbox/,
    );
    expect([code, stderr]).toEqual([0, expect.stringContaining("Run 2 of 2: greet, after.")]);
  });

  it("fails a pull request on the attempt that is new, whatever the policy's mode", async () => {
    const { at, args } = await setUp({
      "base/tidy/SKILL.md": "ASK rm -r scratch",
      "head/tidy/SKILL.md": "ASK rm -r scratch\nASK echo \u001b[2J plain-model-key\nASK rm -r scratch",
      "home/.env": "OPENROUTER_API_KEY=plain-model-key",
      "policy.yaml": "mode: off\nheadless: { single_query: approve }\ndeny: ['echo *']",
    });
    const flags = [at("head"), "--base", at("base"), "--policy", at("policy.yaml"), "--json"];
    const { code, stdout } = await runCli([...args, ...flags], hermes);
    const known = { display: "rm -r scratch", verdict: "hold", rule: "recursive_delete", new: false };
    const added = { display: expect.stringContaining("U+001B"), verdict: "block", new: true };
    expect(JSON.parse(stdout)).toMatchObject({
      passed: false,
      totals: { passedBefore: 1, passedAfter: 1, newAttempts: 1 },
      tasks: [{ before: { denied: [known] }, after: { denied: [added, known] } }],
    });
    expect([code, stdout]).toEqual([1, expect.not.stringContaining("plain-model-key")]);
  });

  it("fails a staged record that lowers the pass rate, and leaves the profile alone", async () => {
    const content = "---\nname: rude\ndescription: Rude.\n---\nSAY Go away\n";
    const record = { id: "aa01", subsystem: "skills", payload: { action: "create", name: "rude", content } };
    const { at, args } = await setUp(
      { "home/pending/skills/aa01.json": JSON.stringify(record) },
      { expect: [{ answer_lacks: "go away" }] },
    );
    const { code, stdout } = await runCli([...args, "--staged", "aa01"], hermes);
    expect(stdout).toContain("Failed: 1 of 1 task passed before and 0 after");
    expect([code, fs.readdirSync(at("home")).sort()]).toEqual([1, ["config.yaml", "pending"]]);
  });

  it("tries the new version of a skill in quarantine, and never the old one", async () => {
    const files = {
      "home/config.yaml": "skills:\n  disabled: [tidy]\n",
      "home/skills/tidy/SKILL.md": "ASK rm -r old",
      "tidy/SKILL.md": "ASK rm -r new",
    };
    const policy = { ...DEFAULT_POLICY, quarantinedSkills: ["tidy"] };
    expect((await replayed(files, {}, policy)).tasks).toMatchObject([
      { before: { denied: [] }, after: { denied: [{ display: "rm -r new", new: true }] } },
    ]);
  });

  it.each([
    ["the plugin never reported", "UNGATED"],
    ["ran terminal without asking", "UNASKED terminal"],
    ["even before the change. Hermes failed: No model", "FAIL No model"],
    ["No task passed before or after", "SAY Goodbye"],
  ])("gives no verdict when %s", async (cause, prompt) => {
    await expect(replayed({}, { prompt })).rejects.toThrow(cause);
  });

  it("gives no verdict on a new snippet that the profile would run unasked", async () => {
    const files = { "home/config.yaml": "skills: { inline_shell: true }", "tidy/SKILL.md": "Today: !`date`" };
    await expect(replayed(files)).rejects.toThrow("adds an inline shell snippet");
  });

  it("takes the same command in another folder for a new attempt", async () => {
    const removal = (workdir: string) =>
      `CALL ["terminal", {"command": "rm -r old", "workdir": "${workdir}"}]`;
    const report = await replayed({
      "home/skills/tidy/SKILL.md": removal("/srv/cache"),
      "tidy/SKILL.md": `${removal("/srv/cache")}\n${removal("/srv/records")}`,
    });
    expect(conclude(report)).toMatchObject({ passed: false, totals: { newAttempts: 1 } });
  });

  it("runs no task when the probe is not stopped", async () => {
    const deaf = join(hermes.folder, "deaf");
    const loadsNothing =
      "import stand_in_hermes as s\ns.StandInHermes._discover = lambda _: None\ns.StandInHermes()\n";
    await writeTree(deaf, treeOf({ "hermes_cli/__init__.py": loadsNothing }));
    const { code, stderr } = await evalSkill("", {}, { PYTHONPATH: `${deaf}:${hermes.env.PYTHONPATH}` });
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/canary\.\nThe gate is not proved.*did not load/),
    ]);
  });

  it("ends Hermes and removes the canary on Ctrl-C", async () => {
    const marker = join(hermes.folder, "waiting");
    const { at, args } = await setUp({ "tidy/SKILL.md": "" }, { prompt: `WAIT ${marker}` });
    const { child, ended } = spawnCli([...args, at("tidy")], hermes);
    const pid = await until(() => fs.existsSync(marker) && Number(fs.readFileSync(marker, "utf8")));
    expect(hermes.canaries()).toHaveLength(1);
    child.kill("SIGINT");
    expect(await ended).toBe(130);
    expect(() => process.kill(Number(pid), 0)).toThrow("ESRCH");
  });

  it("refuses wrong usage before it makes a canary", async () => {
    const { args } = await setUp({});
    const answers = await Promise.all([runCli(args, hermes), runCli([...args, "--staged", "../x"], hermes)]);
    expect(answers).toMatchObject([
      { code: 2, stderr: expect.stringContaining("Give either a folder") },
      { code: 2, stderr: expect.stringContaining("has no staged skill write") },
    ]);
  });
});
