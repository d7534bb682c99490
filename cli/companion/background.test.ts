// The companion that nobody starts, with the real hook, plugin and console. The tests make the calls' changes.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { hookAgentNamed } from "@/lib/core/agents/all";
import { companionFolder } from "@/lib/host/companion/folder";
import { type ApiClient, apiClient } from "@/test/api";
import { cleanEnvironment, runCli } from "@/test/cli";
import { startCompanion, until, withConsole } from "@/test/companion";
import { isAlive, stopCompanion } from "@/test/companion-folder";
import type { TestConsole } from "@/test/console";
import { picture } from "@/test/host-requests";
import { companionFiles, scratchHome } from "@/test/scratch-home";
import { version } from "@/package.json";
import { packageRoot } from "../package-root";
import { askCompanion } from "./control";

let server: TestConsole;
let reviewer: ApiClient;
withConsole((started) => ({ server, reviewer } = started));

const run = promisify(execFile);
const status = () => askCompanion(companionFolder(), { op: "status" });
const project = (files = {}) =>
  scratchHome({ ".git/HEAD": "", "src/a": "one\n", "old/b": "two\r\n", ...files });

async function connected(kind: string, ...flags: string[]) {
  const [home, name] = [
    scratchHome(kind === "hermes" ? { "config.yaml": "" } : {}),
    `${kind}-${randomUUID()}`,
  ];
  const command = (verb: string, ...more: string[]) => runCli([verb, kind, "--home", home.path, ...more]);
  const { stdout, stderr } = await command(
    "connect",
    "--data",
    server.data,
    "--name",
    name,
    "--yes",
    ...flags,
  );
  expect([stderr, stdout]).toEqual(["", expect.not.stringMatching(/Warning: The companion/)]);
  const latest = async () => {
    const { items } = await server.operator().request("GET", `/history?agent=${name}`);
    return items[0] && (await reviewer.get(`/actions/${items[0].id}`)).body;
  };

  async function fire(moment: string, fields: object, env = {}) {
    const event = Object.entries(hookAgentNamed(kind).events).find(([, each]) => each === moment)![0];
    const options = { env: { ...cleanEnvironment(), ...env } };
    const hook = run(process.execPath, [home.at("countersign/hook.cjs"), kind], options);
    hook.child.stdin!.end(JSON.stringify({ hook_event_name: event, session_id: "s", ...fields }));
    await hook;
  }

  /** A whole call, which is approved if it is held. Gives its action. */
  async function call(
    cwd: string,
    tool: string,
    input: object,
    change = () => {},
    env = {},
    duringHold = () => {},
  ) {
    const fields = { cwd, tool_name: tool, tool_input: input, tool_use_id: randomUUID() };
    let isOver = false;
    const asked = fire("before", fields, env).finally(() => (isOver = true));
    const held = await until(async () => isOver || (await reviewer.get("/approvals")).body.items[0]);
    if (held !== true) {
      duringHold();
      await reviewer.decide(held.id, "approve");
    }
    await asked;
    change();
    await fire("after", { ...fields, tool_response: "done" });
    return latest();
  }
  return { home, name, command, call, latest };
}

async function undo({ id, undo: label }) {
  expect(label).toEqual({ extent: "full" });
  expect((await reviewer.post(`/actions/${id}/undo`)).status).toBe(202);
  await until(async () => (await reviewer.state(id)) === "undone");
}

describe("an agent with hooks", () => {
  it("has its very first call covered, by a companion that takes nothing from its environment", async () => {
    const [claude, work] = [await connected("claude-code"), project()];
    await stopCompanion();
    const before = picture(work.path);
    const env = { API_KEY: "the-agents-secret", COUNTERSIGN_COMPANION_DIR: work.at("elsewhere") };
    const remove = () => fs.rmSync(work.at("old"), { recursive: true });
    await undo(await claude.call(work.at("src"), "Bash", { command: "rm -r ../old" }, remove, env));
    expect(picture(work.path)).toEqual(before);
    if (process.platform === "linux")
      expect(fs.readFileSync(`/proc/${(await status())!.pid}/environ`, "utf8")).not.toContain(env.API_KEY);
    expect((await claude.command("doctor")).stdout).toMatch(
      new RegExp(`ok +The companion is running[^]*so far ${work.path}\\.[^]*takes \\d+ of [\\d,]+ MiB`),
    );
  });

  it("has its writes and edits undone, in the folder where each runs", async () => {
    const [claude, codex, gemini] = await Promise.all(
      ["claude-code", "codex", "gemini"].map((kind) => connected(kind)),
    );
    const [work, other] = [project(), project()];
    const file_path = work.at("src/a");
    const edit = { old_string: "one", new_string: "1" };
    const patch = "*** Begin Patch\n*** Update File: src/a\n@@\n-one\n+1\n*** End Patch\n";
    for (const [agent, tool, input] of [
      [claude, "Write", { file_path, content: "1\n" }],
      [claude, "Edit", { file_path, ...edit }],
      [claude, "MultiEdit", { file_path, edits: [edit] }],
      [codex, "apply_patch", { command: patch }],
      [gemini, "replace", { file_path, ...edit }],
    ] as const) {
      await undo(await agent.call(work.path, tool, input, () => work.write("src/a", "1\n")));
      expect(work.read("src/a"), tool).toBe("one\n");
    }
    const input = { command: "echo x > src/a", dir_path: other.path };
    await undo(await gemini.call(work.path, "run_shell_command", input, () => other.write("src/a", "x\n")));
    expect(other.read("src/a")).toBe("one\n");
    // What one agent announced is no workspace of another's.
    const outside = await claude.call(work.path, "Write", { file_path: other.at("src/a"), content: "" });
    expect(outside.undo).toEqual({ extent: "none", why: expect.stringContaining("outside the workspace") });
  });

  it("has a script judged by its lines, and not run if it changes during the hold", async () => {
    const [claude, work] = [
      await connected("claude-code"),
      project({ "tidy.sh": "true\ngit push --force\n" }),
    ];
    const run = (meanwhile?: () => void) =>
      claude.call(work.path, "Bash", { command: "sh tidy.sh" }, undefined, {}, meanwhile);
    expect(await run()).toMatchObject({
      state: "settled",
      findings: [{ rule: "force_push", path: work.at("tidy.sh"), line: 2 }],
    });
    expect(await run(() => work.write("tidy.sh", "git push --force --all\n"))).toMatchObject({
      state: "cancelled",
      reason: expect.stringContaining("changed after it was shown"),
    });
  });

  it("cannot do a host's work", async () => {
    const claude = await connected("claude-code");
    const { token } = JSON.parse(claude.home.read("countersign/settings.json"));
    const report = { home: "/x", name: "x", undoOnly: true, writeGates: null, files: null, records: [] };
    const stranger = apiClient(server.url, await server.token("host", "another-machine"));
    for (const client of [apiClient(server.url, token), stranger])
      expect((await client.post("/host/profiles", { ...report, agentToken: token })).status).toBe(403);
    expect(
      (await apiClient(server.url, token).post(`/host/jobs/take?release=${version}`, { home: "/x" })).status,
    ).toBe(403);
    expect(JSON.stringify(claude.home.tree([""]))).not.toMatch(/csh_/);
  });

  it("goes on, and the label says so, when the companion cannot start", async () => {
    const [claude, work] = [await connected("claude-code"), project()];
    await stopCompanion();
    companionFiles().write("start", `echo >> ${work.at("tries")}`);
    for (const command of ["ls", "cat src/a"])
      expect((await claude.call(work.path, "Bash", { command })).verdict).toBe("allow");
    expect((await claude.call(work.path, "Bash", { command: "sh missing.sh" })).findings).toMatchObject([
      { reason: expect.stringContaining("the companion on the agent's machine is not working") },
    ]);
    const { undo: label } = await claude.call(work.path, "Bash", { command: "rm -r old" });
    expect([label, work.read("tries")]).toEqual([
      { extent: "none", why: expect.stringMatching(/companion (?:cannot start|did not answer)/) },
      "\n",
    ]);
    expect((await claude.command("doctor")).stdout).toMatch(
      /warning +The companion is not running and cannot be started/,
    );

    await claude.command("connect", "--yes");
    await undo(
      await claude.call(work.path, "Bash", { command: "rm -r src" }, () =>
        fs.rmSync(work.at("src"), { recursive: true }),
      ),
    );
  });
});

it("is started by the Hermes plugin, and covers the call's workdir", async () => {
  const [hermes, work] = [await connected("hermes"), project()];
  await stopCompanion();
  const program = `
import pathlib, sys
from stand_in_hermes import StandInHermes
hermes = StandInHermes()
hermes.load(pathlib.Path(sys.argv[1]))
hermes.call("terminal", {"command": "echo x > a", "workdir": sys.argv[2]}, lambda: str(pathlib.Path(sys.argv[2], "a").write_text("x\\n")))`;
  const env = {
    ...process.env,
    PYTHONPATH: join(packageRoot, "integrations/hermes/tests"),
    PYTHONDONTWRITEBYTECODE: "1",
  };
  await run("python3", ["-c", program, hermes.home.at("plugins/countersign"), work.at("src")], { env });
  await undo(await hermes.latest());
  expect(work.read("src/a")).toBe("one\n");
});

describe("the one companion", () => {
  it("serves every agent, comes back by itself after a crash, and leaves with the last disconnect", async () => {
    const [extra, work] = [project(), project()];
    const [claude, hermes] = [
      await connected("claude-code", "--workspace", extra.path),
      await connected("hermes"),
    ];
    const { pid, agents } = (await status())!;
    expect(agents.map(({ state }) => state)).toEqual(["connected", "connected"]);
    const input = { file_path: extra.at("src/a"), content: "new" };
    const written = await claude.call(work.path, "Write", input, () => extra.write("src/a", "new"));

    process.kill(pid, "SIGKILL");
    await undo(written);
    expect(extra.read("src/a")).toBe("one\n");
    const next = (await status())!.pid;

    await hermes.command("disconnect");
    expect(await status()).toMatchObject({ pid: next, agents: [{ state: "connected" }] });
    expect((await claude.command("disconnect")).stdout).toMatch(
      /host's token is revoked[^]*has stopped[^]*Kept /,
    );
    await until(() => !isAlive(next));
    expect([fs.readdirSync(companionFiles().path), claude.home.tree([""])]).toEqual([["undone"], {}]);
  });

  it("starts once when many calls come together", async () => {
    const [claude, work] = [await connected("claude-code"), project()];
    await stopCompanion();
    companionFiles().write("log", "");
    await Promise.all([1, 2, 3].map((count) => claude.call(work.path, "Bash", { command: `ls -${count}` })));
    expect(
      companionFiles()
        .read("log")
        .match(/Started as/g),
    ).toHaveLength(1);
  });

  it("is replaced by the connect of another copy", async () => {
    const claude = await connected("claude-code");
    const { pid } = (await status())!;
    await claude.command("connect", "--yes");
    expect((await status())!.pid).toBe(pid);
    companionFiles().write("start", "# Another copy's");
    await claude.command("connect", "--yes");
    expect([(await status())!.pid === pid, await until(() => !isAlive(pid))]).toEqual([false, true]);
  });

  it("gives way to `countersign host`, which serves a second one's home until that takes over", async () => {
    const [claude, first, second] = [
      await connected("claude-code"),
      await connected("hermes"),
      await connected("hermes"),
    ];
    const leader = startCompanion(first.home.path, ["--snapshot-budget", "7"]);
    await leader.said("Watching");
    const follower = startCompanion(second.home.path, ["--snapshot-budget", "9"]);
    await follower.said("Connected");
    expect(await status()).toMatchObject({ pid: leader.child.pid, budgetMiB: 9, agents: { length: 3 } });

    await leader.stop();
    await until(async () => (await status())?.pid === follower.child.pid);
    const work = project();
    await undo(await claude.call(work.path, "Bash", { command: "touch new" }, () => work.write("new", "")));
    expect([work.has("new"), await follower.stop()]).toEqual([false, 0]);
  });
});
