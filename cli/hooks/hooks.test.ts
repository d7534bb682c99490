// connect, the hook, doctor and disconnect against the real console. The agents are stood in for by their payloads.
import { spawn } from "node:child_process";
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { gate } from "@/examples/gate-a-program/gate.js";
import openClawPlugin from "@/integrations/openclaw/index.js";
import type { EnrolmentCode } from "@/lib/core/api/access";
import type { WireAction, WireApproval } from "@/lib/core/api/actions";
import { hookAgentNamed } from "@/lib/core/agents/all";
import { hookHome, readHookConnection } from "@/lib/host/hooks/home";
import { cleanEnvironment, runCli } from "@/test/cli";
import { shareOneCompanion } from "@/test/companion-folder";
import { startOnSharedCluster, type TestConsole } from "@/test/console";
import { ConsoleClient } from "../console-client";
import { packageRoot } from "../package-root";
import { wantedEntries } from "./setup";

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "countersign hooks'")));
const SETTINGS = {
  "claude-code": '{\r\n\t"model": "m"\r\n}',
  codex: '# mine\nmodel = "m"',
  gemini: undefined,
  cursor: undefined,
};
type Name = keyof typeof SETTINGS;
const NAMES = Object.keys(SETTINGS) as Name[];
const homeOf = (name: Name) =>
  hookHome(hookAgentNamed(name), join(scratch, name === "cursor" ? ".cursor" : name));
let server: TestConsole;
let approver: ConsoleClient;

function start(program: string, args: string[], input: string) {
  const child = spawn(program, args, { cwd: scratch, env: { ...cleanEnvironment(), HOME: scratch } });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) child[name].on("data", (text) => (printed[name] += text));
  child.stdin.on("error", () => {}).end(input);
  const ended = new Promise<number | null>((resolve) => child.on("close", resolve));
  return Object.assign(
    ended.then((code) => ({ code, ...printed })),
    { child },
  );
}

function payload(name: Name, event: string, command: string, more = {}): string {
  const call = { tool_name: hookAgentNamed(name).shellTool, tool_input: { command }, hook_event_name: event };
  const id = name === "gemini" ? undefined : `call ${command}`;
  if (name !== "cursor")
    return JSON.stringify({ session_id: "s", cwd: "/srv/site", tool_use_id: id, ...call, ...more });
  const common = { conversation_id: "c", cursor_version: "3.20.21", cwd: "", workspace_roots: ["/srv/site"] };
  return `\uFEFF${JSON.stringify({ ...common, tool_use_id: id, ...call, ...more })}`;
}

/** Runs the command that connect wrote for an event. */
function fire(name: Name, event: string, command: string, more = {}) {
  return start(
    "/bin/sh",
    ["-c", wantedEntries(homeOf(name))[event]!.command],
    payload(name, event, command, more),
  );
}
const eventOf = (name: Name, moment: string) =>
  Object.entries(hookAgentNamed(name).events).find(([, each]) => each === moment)![0];
const before = (name: Name, command: string) => fire(name, eventOf(name, "before"), command);
function after(name: Name, command: string) {
  const transcript = join(scratch, "transcript.jsonl");
  fs.writeFileSync(
    transcript,
    JSON.stringify({ payload: { item: { id: `call ${command}`, exit_code: 0 } } }),
  );
  const ended = { tool_response: "done", tool_output: '{"exitCode":0}', transcript_path: transcript };
  return fire(name, eventOf(name, "after"), command, ended);
}
const hook = (input: string, ...args: string[]) =>
  start(process.execPath, [join(packageRoot, "bin/countersign.js"), "hook", ...args], input);

function held(command: string): Promise<WireApproval> {
  const find = async () => {
    const { items } = await approver.request<{ items: WireApproval[] }>("GET", "/approvals");
    return items.find(({ display }) => display === command) ?? Promise.reject(new Error("Not held yet"));
  };
  return vi.waitFor(find, { timeout: 20_000, interval: 200 });
}

async function decide(command: string, decision: string): Promise<string> {
  const { id, nonce } = await held(command);
  await approver.request("POST", `/approvals/${id}`, { decision, nonce, reason: "Keep it" });
  return id;
}

const stateOf = async (id: string) => (await approver.request<WireAction>("GET", `/actions/${id}`)).state;
const SILENT = { code: 0, stdout: "", stderr: "" };
const ALLOWED = { ...SILENT, stdout: '{"permission":"allow"}\n' };
const blocked = (cause: string) => ({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });

shareOneCompanion();

beforeAll(async () => {
  server = await startOnSharedCluster();
  approver = new ConsoleClient(server.url, await server.token("approver", "desk"));
}, 600_000);

afterAll(async () => {
  await server?.stop();
  fs.rmSync(scratch, { recursive: true });
});

describe.each(NAMES)("%s", { timeout: 60_000 }, (name) => {
  const home = homeOf(name);

  it("connects with a one-time code, and keeps only an agent's token", async () => {
    fs.mkdirSync(home.path);
    if (SETTINGS[name]) fs.writeFileSync(home.settings, SETTINGS[name]);
    const { code } = await server.operator().request<EnrolmentCode>("POST", "/enrolments", {});
    const run = await runCli([
      "connect",
      name,
      "--home",
      home.path,
      "--url",
      server.url,
      "--code",
      code,
      "--yes",
    ]);
    expect(run).toMatchObject({ code: 0, stderr: "", stdout: expect.stringMatching(/\+ .*--wait 300/) });
    expect(fs.readdirSync(home.ours)).toEqual(["companion.json", "hook.cjs", "settings.json"]);
    expect(fs.statSync(home.connection).mode & 0o777).toBe(0o600);
  });

  it("leaves a low-risk call to the agent's own permissions", async () => {
    expect(await before(name, "ls")).toEqual(name === "cursor" ? ALLOWED : SILENT);
  });

  it("holds a risky call, claims its approval, and settles it", async () => {
    const command = `rm -r ${name}-a`;
    const run = before(name, command);
    const id = await decide(command, "approve");
    const reason = "desk approved it in Countersign.";
    const { code, stdout } = await run;
    expect([code, stdout && JSON.parse(stdout)]).toEqual([
      0,
      {
        "claude-code": {
          hookSpecificOutput: {
            hookEventName: "PreToolUse",
            permissionDecision: "allow",
            permissionDecisionReason: reason,
          },
        },
        codex: "",
        gemini: { decision: "allow", reason },
        cursor: { permission: "allow" },
      }[name],
    ]);
    expect(await stateOf(id)).toBe("released");
    expect(await after(name, command)).toEqual(SILENT);
    expect(await stateOf(id)).toBe("settled");
  });

  it("tells the model of a rejection", async () => {
    const run = before(name, `rm -r ${name}-b`);
    await decide(`rm -r ${name}-b`, "reject");
    const reply = JSON.parse((await run).stdout);
    const {
      permissionDecision = reply.decision ?? reply.permission,
      permissionDecisionReason = reply.reason ?? reply.agent_message,
    } = reply.hookSpecificOutput ?? {};
    expect(permissionDecision).toBe("deny");
    expect(permissionDecisionReason).toContain('desk rejected it in Countersign. Reason: "Keep it"');
  });
});

describe("the hook", { timeout: 60_000 }, () => {
  const claude = ["claude", "--home", homeOf("claude-code").path];
  const risky = (command: string) => payload("claude-code", "PreToolUse", command);

  it("answers Codex's own prompt once, and only for what a person approved", async () => {
    const prompt = (command: string) =>
      fire("codex", "PermissionRequest", command, { tool_use_id: undefined });
    expect(await prompt("ls")).toEqual(SILENT);
    await Promise.all([before("codex", "rm -r c"), decide("rm -r c", "approve")]);
    expect(JSON.parse((await prompt("rm -r c")).stdout).hookSpecificOutput.decision).toEqual({
      behavior: "allow",
    });
    expect(await prompt("rm -r c")).toEqual(SILENT);
  });

  it("holds a command inside a Claude Code skill, and stops it by its exit code", async () => {
    const inline = (command: string) => fire("claude-code", "PreSkillShellCommand", command);
    const [rejected] = await Promise.all([inline("rm -r h"), decide("rm -r h", "reject")]);
    expect(rejected).toEqual(blocked("Keep it"));
    const [approved, id] = await Promise.all([inline("rm -r i"), decide("rm -r i", "approve")]);
    expect([approved, await stateOf(id)]).toEqual([SILENT, "unknown"]);
  });

  it("does not call a background command done, nor take its repeat for a restart loop", async () => {
    const command = "rm -r j";
    const [, id] = await Promise.all([before("claude-code", command), decide(command, "approve")]);
    await fire("claude-code", "PostToolUse", command, {
      tool_response: { stdout: "", backgroundTaskId: "b1" },
    });
    expect(await stateOf(id)).toBe("unknown");
    const again = before("claude-code", command);
    expect((await held(command)).findings.map(({ rule }) => rule)).not.toContain("restart_loop");
    await Promise.all([again, decide(command, "reject")]);
  });

  it("gates Cursor through Claude Code's hook, unless Cursor has its own", async () => {
    const fromCursor = (command: string) => hook(payload("cursor", "preToolUse", command), ...claude);
    expect(await fromCursor("rm -r k")).toEqual(ALLOWED);
    const { settings } = homeOf("cursor");
    fs.renameSync(settings, `${settings}.away`);
    onTestFinished(() => fs.renameSync(`${settings}.away`, settings));
    expect(await fromCursor("ls")).toEqual(ALLOWED);
    const [{ stdout }] = await Promise.all([fromCursor("rm -r k"), decide("rm -r k", "reject")]);
    expect(JSON.parse(stdout)).toMatchObject({ permission: "deny" });
  });

  it("names a hook in Codex's hooks.json", async () => {
    const file = join(homeOf("codex").path, "hooks.json");
    const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: "sh guard.sh" }] }] };
    fs.writeFileSync(file, `\uFEFF${JSON.stringify({ hooks })}\r\n`);
    onTestFinished(() => fs.rmSync(file));
    for (const command of ["connect", "doctor"]) {
      const { stdout } = await runCli([command, "codex", "--home", homeOf("codex").path]);
      expect(stdout.replace(/\s+/g, " "), command).toContain("hook guard.sh in hooks.json");
    }
  });

  it("denies a path that Gemini CLI would read as another", async () => {
    const call = { tool_name: "write_file", tool_input: { file_path: "@.gemini/settings.json" } };
    expect((await fire("gemini", "BeforeTool", "", call)).stdout).toMatch(/"deny".*absolute path/);
  });

  it("withdraws a held call when it is stopped", async () => {
    const run = hook(risky("rm -r d"), ...claude);
    const { id } = await held("rm -r d");
    run.child.kill("SIGTERM");
    expect(await run).toEqual(blocked("interrupted"));
    expect(await stateOf(id)).toBe("cancelled");
  });

  it("denies when nobody answers in time", async () => {
    expect((await hook(risky("rm -r e"), ...claude, "--wait", "1")).stdout).toMatch(
      /"deny".*Nobody answered/,
    );
  });

  it.each([
    ["", claude, "given nothing"],
    ['{"hook_event_name": "PreToolUse", "tool_name": "Bash"}', claude, "tool_input"],
    [risky("x".repeat(2 ** 21)), claude, "2 MiB"],
    [risky("ls"), ["crush"], "no hook for"],
    [risky("ls"), [...claude, "--fast"], "--fast"],
    [risky("ls"), ["claude"], "missing or damaged"],
    [risky("ls"), [...claude, "--token", "unknown"], "does not accept"],
  ])("blocks on fault %#", async (input, args, cause) => {
    expect(await hook(input, ...args)).toEqual(blocked(cause));
  });

  it("blocks when something else answers, or nothing does", async () => {
    const other = createServer((_, response) => response.end('{"state": "released"}'));
    await new Promise<void>((resolve) => other.listen(0, "127.0.0.1", resolve));
    const flags = [
      ...claude,
      "--url",
      `http://127.0.0.1:${(other.address() as AddressInfo).port}`,
      "--token",
      "t",
    ];
    expect(await hook(risky("ls"), ...flags)).toEqual(blocked("not an action"));
    await new Promise((resolve) => other.close(resolve));
    expect(await hook(risky("ls"), ...flags)).toEqual(blocked("unreachable"));
  });

  it("blocks when its script cannot load, until connect mends that", async () => {
    const { path, ours } = homeOf("gemini");
    fs.writeFileSync(join(ours, "hook.cjs"), "not a script");
    expect(await before("gemini", "ls")).toEqual(blocked("did not release"));
    expect(await after("gemini", "ls")).toMatchObject({ code: 0, stdout: "" });
    const run = (...args: string[]) => runCli([...args, "gemini", "--home", path]);
    expect(await run("doctor")).toMatchObject({ code: 1 });
    expect(await run("connect")).toMatchObject({ code: 2, stderr: expect.stringContaining("--yes") });
    expect(await runCli(["connect", "gemini-cli", "--home", path, "--yes"])).toMatchObject({ code: 0 });
    expect(await run("doctor")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("the console blocked it"),
    });
    expect((await run("connect")).stdout).toContain("Nothing was changed");
  });
});

it.each(NAMES)("disconnects %s, and leaves its folder as it was", { timeout: 60_000 }, async (name) => {
  const home = homeOf(name);
  const agent = new ConsoleClient(server.url, readHookConnection(home)!.token);
  expect(await runCli(["disconnect", name, "--home", home.path])).toMatchObject({ code: 0, stderr: "" });
  expect(fs.readdirSync(home.path)).toEqual(SETTINGS[name] ? [home.agent.settings.name] : []);
  if (SETTINGS[name]) expect(fs.readFileSync(home.settings, "utf8")).toBe(SETTINGS[name]);
  await expect(agent.request("GET", "/agent")).rejects.toMatchObject({ code: "unauthenticated" });
});

it("gates OpenClaw through its plugin", { timeout: 60_000 }, async () => {
  const path = join(scratch, "openclaw");
  expect(await runCli(["connect", "openclaw", "--home", path, "--data", server.data, "--yes"])).toMatchObject(
    { code: 0 },
  );
  const handlers = {};
  const agent = {
    resolveAgentWorkspaceDir: () => "/srv/site",
    session: { getSessionEntry: () => undefined },
  };
  const rootDir = join(path, "countersign/plugin");
  const runtime = { agent, config: { current: () => ({}) } };
  openClawPlugin.register({ rootDir, runtime, on: (name, handler) => (handlers[name] = handler) });
  const call = (command: string, context = {}) =>
    handlers.before_tool_call({ toolName: "exec", params: { command } }, context);

  expect(await call("ls")).toBeUndefined();
  const [refusal] = await Promise.all([call("rm -r l"), decide("rm -r l", "reject")]);
  expect(refusal).toEqual({ block: true, blockReason: expect.stringContaining("Keep it") });

  const stop = new AbortController();
  const stopped = call("rm -r m", { abortSignal: stop.signal });
  const { id } = await held("rm -r m");
  stop.abort();
  expect(await stopped).toMatchObject({ block: true });
  await vi.waitFor(async () => expect(await stateOf(id)).toBe("cancelled"), 20_000);

  fs.rmSync(join(path, "countersign/hook.cjs"));
  expect(await call("ls")).toMatchObject({ block: true });
  expect(await runCli(["disconnect", "openclaw", "--home", path])).toMatchObject({ code: 0 });
  expect(fs.readdirSync(path)).toEqual([]);
});

it("lets the example do its work only once that is released", { timeout: 60_000 }, async () => {
  const gated = gate(server.url, await server.token("agent", "script"));
  const work = vi.fn(() => "done");
  const run = (command: string) => gated({ tool: "terminal", args: { command }, cwd: "/srv/site" }, work);
  const [result, id] = await Promise.all([run("rm -r f"), decide("rm -r f", "approve")]);
  expect([result, await stateOf(id)]).toEqual(["done", "settled"]);
  await Promise.all([
    expect(run("rm -r g")).rejects.toThrow("rejected. Keep it"),
    decide("rm -r g", "reject"),
  ]);
  await expect(run("rm -rf /")).rejects.toThrow("blocked");
  await expect(gate(server.url, "unknown")({ tool: "todo", args: {} }, work)).rejects.toThrow("token");
  expect(work).toHaveBeenCalledOnce();
});
