// A plain `connect` against the real console, in scratch homes. Hermes is the plugin tests' stand-in.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { HOOK_AGENTS } from "@/lib/core/agents/all";
import type { EnrolmentCode } from "@/lib/core/api/access";
import { runCli } from "@/test/cli";
import { startOnSharedCluster, type TestConsole } from "@/test/console";
import { scratchHome } from "@/test/scratch-home";
import { waitUntil } from "../launcher/processes";
import { packageRoot } from "../package-root";

const PYTHON = execFileSync("python3", ["-c", "import sys; print(sys.executable)"]).toString().trim();
const HERMES = { ".hermes/config.yaml": "model: m\n", ".hermes/profiles/sales/config.yaml": "model: m\n" };
const CLAUDE = { ".claude/settings.json": '{ "model": "m" }\n' };
const CODEX = { ".codex/config.toml": 'model = "m"\n' };
let server: TestConsole;

beforeAll(async () => void (server = await startOnSharedCluster()), 600_000);
afterAll(() => server?.stop());

/** A user with these files, and these programs on PATH, whose environment names no real agent. */
function user(files: Record<string, string>, ...programs: string[]) {
  const home = scratchHome({
    ...files,
    "python/hermes_cli/__init__.py": "import stand_in_hermes\nstand_in_hermes.StandInHermes()\n",
    ...Object.fromEntries(programs.map((name) => [`bin/${name}`, ""])),
  });
  fs.mkdirSync(home.at("bin"), { recursive: true });
  fs.symlinkSync(PYTHON, home.at("bin/python3"));
  const own = {
    HOME: home.path,
    PATH: home.at("bin"),
    PYTHONPATH: [home.at("python"), join(packageRoot, "integrations/hermes/tests")].join(":"),
    PYTHONDONTWRITEBYTECODE: "1",
  };
  const env = { ...Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined])), ...own };
  const connected = () =>
    fs
      .readdirSync(home.path, { recursive: true, encoding: "utf8" })
      .flatMap((name) => /^(.*?)(?:\/plugins)?\/countersign\/settings\.json$/.exec(name)?.[1] ?? [])
      .sort();
  onTestFinished(async () => {
    for (const folder of connected()) {
      const agent = HOOK_AGENTS.find((each) => folder.startsWith(each.folder))?.id ?? "hermes";
      await runCli(["disconnect", agent, "--home", home.at(folder)], { env });
    }
  });
  const connect = (...flags: string[]) => runCli(["connect", ...flags], { env });
  return { ...home, own, connect, connected };
}

const here = () => ["--data", server.data];
const lastLine = (text: string) => text.trimEnd().split("\n").at(-1);

test("it finds agents by folder and by program, connects and proves each, and then has nothing to do", async () => {
  const { connect, connected } = user({ ...HERMES, ...CLAUDE }, "gemini");
  const first = await connect(...here(), "--yes");
  expect(first).toMatchObject({ code: 0, stderr: "" });
  expect(connected()).toEqual([".claude", ".gemini", ".hermes", ".hermes/profiles/sales"]);
  expect(first.stdout.match(/the console blocked it/g)).toHaveLength(4);
  expect(first.stdout).not.toContain("is not connected");
  expect(lastLine(first.stdout)).toMatch(/^Next: restart Hermes, Claude Code and Gemini CLI .* at http/);

  const again = await connect(...here());
  expect([again.code, lastLine(again.stdout)]).toEqual([0, expect.stringContaining("nothing to do")]);
});

test("one code connects a whole machine to a console elsewhere, once, and later agents join the same", async () => {
  const { code } = await server.operator().request<EnrolmentCode>("POST", "/enrolments");
  const flags = ["--url", server.url, "--code", code, "--yes"];
  const { connect, connected, write } = user({ ...HERMES, ...CODEX });
  expect((await connect(...flags, "--observe")).stderr).toContain("does not allow observe mode");
  expect(await connect(...flags)).toMatchObject({ code: 0, stderr: "" });
  expect(connected()).toEqual([".codex", ".hermes", ".hermes/profiles/sales"]);
  expect(await user({ ...CLAUDE, ...CODEX }).connect(...flags)).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(/^This code has been used/),
  });

  write(".claude/settings.json", "{}");
  write("bin/gemini", "");
  const next = await server.operator().request<EnrolmentCode>("POST", "/enrolments");
  expect(await connect("--code", next.code, "--yes")).toMatchObject({ code: 0, stderr: "" });
  expect(connected()).toHaveLength(5);
});

test("one that fails does not stop the rest, and is the only one changed next time", async () => {
  const { connect, connected, write, read } = user({ ".claude/settings.json": "{ broken", ...CODEX });
  const { code, stdout } = await connect(...here(), "--yes");
  expect([code, connected(), read(".claude/settings.json")]).toEqual([2, [".codex"], "{ broken"]);
  expect(stdout).toMatch(/^Failed: Claude Code in .*settings\.json.*\nNext: mend that/m);

  write(".claude/settings.json", "{}");
  const mended = await connect(...here(), "--yes");
  expect([mended.code, connected()]).toEqual([0, [".claude", ".codex"]]);
  expect(lastLine(mended.stdout)).toMatch(/^Next: restart Claude Code in a project/);
});

test("a gate that is connected but switched off is not passed as working", async () => {
  const { connect } = user({ ".claude/settings.json": '{ "disableAllHooks": true }', ...CODEX });
  const { code, stdout } = await connect(...here(), "--yes");
  expect([code, lastLine(stdout)]).toEqual([1, expect.stringContaining("doctor claude-code --home")]);
});

test("with no terminal it shows the diffs and changes nothing, and --skip leaves some out", async () => {
  const { connect, connected, at } = user({ ...HERMES, ...CLAUDE, ".openclaw-work/openclaw.json": "{}" });
  const shown = await connect(...here());
  expect(shown).toMatchObject({ code: 2, stderr: expect.stringContaining("Add --yes") });
  expect(shown.stdout).toMatch(/4\. OpenClaw in .*\.openclaw-work[^]*\+.*PreToolUse/);
  expect(connected()).toEqual([]);

  const skip = ["claude", "openclaw", at(".hermes/profiles/sales")].flatMap((word) => ["--skip", word]);
  expect((await connect(...here(), "--yes", ...skip)).code).toBe(0);
  expect(connected()).toEqual([".hermes"]);
});

test("in a terminal it asks one question, with the diffs on request and a way to leave one out", async () => {
  const { own, connected } = user({ ...CLAUDE, ...CODEX });
  const inTerminal = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
  const command = [process.execPath, join(packageRoot, "bin/countersign.js"), "connect", ...here()];
  const child = spawn(PYTHON, ["-c", inTerminal, ...command], { env: { ...own, NODE_ENV: "production" } });
  onTestFinished(() => void child.kill());
  let screen = "";
  child.stdout.on("data", (text) => (screen += text));
  const questions = () => screen.split("[y/d/N]").length - 1;

  await waitUntil(() => questions() === 1, 60);
  expect(screen).not.toContain("PreToolUse");
  child.stdin.write("d\n");
  await waitUntil(() => questions() === 2, 60);
  expect(screen).toContain("PreToolUse");
  child.stdin.write("-1\n");
  expect([await once(child, "exit"), questions(), connected()]).toEqual([[0, null], 2, [".codex"]]);
});

test("what is wrong for every agent is said once, and changes nothing", async () => {
  const { connect, connected, at } = user({ ...CLAUDE, ...CODEX });
  const token = await server.token("agent", "taken");
  const refusals: [ReturnType<typeof connect>, RegExp][] = [
    [user({}).connect(...here()), /^No agent was found/],
    [user({}, "hermes").connect(...here()), /hermes setup/],
    [connect("--data", at("none"), "--yes"), /^No console is running/],
    [connect("cluade", ...here(), "--yes"), /“cluade” was not understood/],
    [connect(...here(), "--yes", "--skip", "cluade"), /neither an agent's folder nor/],
    [connect(...here(), "--yes", "--token", token), /each agent needs its own/],
  ];
  for (const [run, message] of refusals)
    expect(await run).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
  expect(connected()).toEqual([]);
});
