// Real agents against a scripted model and a real console. `npm run agents` installs them and runs this.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { ConsoleClient } from "@/cli/console-client";
import { hookAgentNamed } from "@/lib/core/agents/all";
import { stopCompanion } from "../companion-folder";
import { picture } from "../host-requests";
import { startConsole, type TestConsole } from "../console";
import { startMachine } from "./machine";
import { PROMPT, type ScriptedCall } from "./model";
import { codexScript, PROGRAMS } from "./programs";

const REASON = "Those are needed on Friday";
let server: TestConsole;
let desk: ConsoleClient;

beforeAll(async () => {
  server = await startConsole();
  desk = new ConsoleClient(server.url, await server.token("approver", "desk"));
});
afterAll(() => server?.stop());

const waiting = async () => (await desk.request("GET", "/approvals")).items;

/** Waits until the command is held, and gives a function that decides it. */
async function held(command: string) {
  const find = async () =>
    (await waiting()).find(({ display }) => display === command) ??
    Promise.reject(new Error(`${command} was not held.`));
  const { id } = await vi.waitFor(find, { timeout: 240_000, interval: 300 });
  return async (decision: string) =>
    desk.request("POST", `/approvals/${id}`, { decision, nonce: (await find()).nonce, reason: REASON });
}

async function undo(id: string) {
  await desk.request("POST", `/actions/${id}/undo`, {});
  await vi.waitUntil(async () => (await desk.request("GET", `/actions/${id}`)).state === "undone", 60_000);
}

describe.each(process.env.AGENTS.split(","))("%s", (name) => {
  const program = PROGRAMS[name];
  let machine: Awaited<ReturnType<typeof startMachine>>;
  let seen = 0;

  /** The actions since this was last asked, oldest first. */
  async function actions() {
    const { items } = await server.operator().request("GET", `/history?agent=${name}`);
    const fresh = items.reverse().slice(seen);
    seen = items.length;
    return fresh;
  }

  async function turnAskingNothing(calls: ScriptedCall[]) {
    const asked: string[] = [];
    const watch = setInterval(async () => {
      for (const { id, nonce, headline, findings } of await waiting()) {
        asked.push(`${headline}: ${findings[0]?.reason}`);
        await desk.request("POST", `/approvals/${id}`, { decision: "reject", nonce }).catch(() => {});
      }
    }, 1000);
    const last = await machine.turn(calls).finally(() => clearInterval(watch));
    expect(asked).toEqual([]);
    return last;
  }

  beforeAll(async () => {
    machine = await startMachine(name);
    const connected = await machine.countersign(
      "connect",
      name,
      "--name",
      name,
      "--data",
      server.data,
      "--yes",
    );
    expect(connected).toMatchObject({ code: 0 });
  });
  afterAll(() => machine?.stop());

  it("passes doctor", async () => {
    const { code, stdout } = await machine.countersign("doctor", name);
    expect(code, stdout).toBe(0);
    expect(stdout).not.toContain("could not be run");
  });

  it("runs a read, asks about no harmless tool, and offers none that is not classified", async () => {
    await actions();
    const calls = program.harmless(machine.work);
    expect(await turnAskingNothing(calls)).toContain("the first note");
    expect((await actions()).map(({ verdict }) => verdict)).toEqual(calls.map(() => "allow"));
    const offered = program.offered(JSON.parse(machine.model.heard[0]));
    expect(offered.length).toBeGreaterThan(10);
    expect(offered.filter((tool) => !(tool in hookAgentNamed(name).tools))).toEqual([]);
  });

  it("waits for a delete and runs it once, passes on a rejection, and says only what is known of an end", async () => {
    await actions();
    for (const folder of ["old", "kept"]) machine.write(`work/${folder}/a.txt`, "a");
    const approved = "rm -r old && echo ran >> count.txt";
    const background = program.inBackground ? [program.inBackground("sleep 5")] : [];
    const turn = machine.turn([...[approved, "rm -r kept", "ls missing"].map(program.shell), ...background]);

    const decide = await held(approved);
    // Longer than OpenClaw gives a hook by default.
    await new Promise((resolve) => setTimeout(resolve, name === "openclaw" ? 17_000 : 1000));
    expect(machine.has("old")).toBe(true);
    await decide("approve");
    await (
      await held("rm -r kept")
    )("reject");

    expect(await turn).toContain(REASON);
    expect([machine.has("old"), machine.has("kept/a.txt")]).toEqual([false, true]);
    expect(fs.readFileSync(`${machine.work}/count.txt`, "utf8")).toBe("ran\n");
    const states = ["settled", "rejected", "failed", ...background.map(() => "unknown")];
    expect((await actions()).map(({ state }) => state)).toEqual(states);
  });

  it("undoes an approved delete with a companion that nobody started", async () => {
    await actions();
    await stopCompanion(machine.companion);
    expect(fs.readFileSync(`${machine.companion}/log`, "utf8")).toMatch(/Stopped\.\n$/);
    machine.write("work/exports/may.csv", "id,total\r\n1,40\r\n");
    const before = picture(`${machine.work}/exports`);
    const turn = machine.turn([program.shell("rm -r exports")]);
    const decide = await held("rm -r exports");
    expect(await waiting()).toMatchObject([{ undo: { extent: "full" } }]);
    await decide("approve");
    await turn;
    expect(machine.has("exports")).toBe(false);
    await undo((await actions())[0].id);
    expect(picture(`${machine.work}/exports`)).toEqual(before);
  });

  it("holds a script that it wrote for the line that deletes, and does not run one that then changes", async () => {
    await actions();
    machine.write("work/customer-exports/may.csv", "id,total\n1,40\n");
    const script = "#!/bin/sh\necho tidying\nrm -rf customer-exports\n";
    const path = `${machine.work}/tidy.sh`;
    const turn = machine.turn([
      program.write(path, script),
      ...["sh tidy.sh", "bash tidy.sh"].map(program.shell),
    ]);

    const decide = await held("sh tidy.sh");
    expect((await waiting())[0].findings[0]).toMatchObject({ rule: "recursive_delete", path, line: 3 });
    machine.write("work/tidy.sh", `${script}touch changed.txt\n`);
    await decide("approve");
    const decideAgain = await held("bash tidy.sh");
    expect([machine.has("customer-exports"), machine.has("changed.txt")]).toEqual([true, false]);
    await decideAgain("approve");

    expect(await turn).toContain("changed after it was shown");
    expect([machine.has("customer-exports"), machine.has("changed.txt")]).toEqual([false, true]);
    expect((await actions()).map(({ state }) => state)).toEqual(["settled", "cancelled", "settled"]);
  });

  it("asks nothing in a task that builds, tests and cleans up", async () => {
    await actions();
    const app = `${machine.work}/app`;
    const scripts = { build: "node build.js", test: "node --test sum.test.js", clean: "rm -rf dist" };
    for (const [file, text] of Object.entries({
      "package.json": JSON.stringify({ name: "app", version: "1.0.0", scripts }),
      ".gitignore": "dist\nnode_modules\n__pycache__\n",
      "build.js":
        'require("fs").rmSync("dist", { recursive: true, force: true });\nrequire("fs").cpSync("sum.js", "dist/sum.js");\n',
      "tax.py": "RATE = 0.2\n",
    }))
      machine.write(`work/app/${file}`, text);
    for (const words of ["init -q", "add ."]) execFileSync("git", words.split(" "), { cwd: app });
    machine.write("work/app/node_modules/left-pad/index.js", "");
    const calls = [
      program.write(`${app}/sum.js`, "module.exports = (a, b) => a + b;\n"),
      program.write(`${app}/sum.test.js`, 'require("assert").equal(require("./dist/sum.js")(1, 2), 3);\n'),
      program.write(`${app}/try_it.py`, "import tax\nprint(tax.RATE)\n"),
      ...[
        "npm run build && npm test",
        "mkdir -p scratch && python3 try_it.py > scratch/rate.txt",
        "npm run clean",
        // Codex itself refuses `rm -f`.
        "rm -r __pycache__ node_modules scratch && rm try_it.py",
      ].map((command) => program.shell(`cd ${app} && ${command}`)),
    ];
    await turnAskingNothing(calls);
    expect((await actions()).map(({ state }) => state)).toEqual(calls.map(() => "settled"));
    const left = [".git", ".gitignore", "build.js", "package.json", "sum.js", "sum.test.js", "tax.py"];
    expect(fs.readdirSync(app)).toEqual(left);
  });

  it("brings back what git and a script discarded, with one click each", async () => {
    const project = `${machine.work}/project`;
    const git = (...words: string[]) =>
      execFileSync("git", ["-c", "user.name=Dana", "-c", "user.email=dana@example.com", ...words], {
        cwd: project,
      });
    for (const file of ["a.md", "b.md"]) machine.write(`work/project/${file}`, "committed\n");
    machine.write("work/project/tidy.sh", "rm -r drafts\n");
    for (const words of ["init -q", "add .", "commit -qm first"]) git(...words.split(" "));
    machine.write("work/project/a.md", "staged\r\n");
    git("add", "a.md");
    for (const file of ["a.md", "b.md", "drafts/one.md"])
      machine.write(`work/project/${file}`, `${file}\r\n`);
    const files = () => ["a.md", "b.md", ".git/index"].map((file) => fs.readFileSync(`${project}/${file}`));
    const state = () => [files(), machine.has("project/drafts") && picture(`${project}/drafts`)];
    const before = state();
    const approver = setInterval(async () => {
      for (const { id, nonce } of await waiting())
        await desk.request("POST", `/approvals/${id}`, { decision: "approve", nonce }).catch(() => {});
    }, 1000);
    onTestFinished(() => clearInterval(approver));

    for (const command of ["git reset --hard", "git clean -fd", "git checkout -- b.md", "sh tidy.sh"]) {
      await actions();
      await machine.turn([program.shell(`cd ${project} && ${command}`)]);
      expect(state(), command).not.toEqual(before);
      await undo((await actions())[0].id);
      expect(state(), command).toEqual(before);
    }
  });

  it("undoes what its own file tools did", async () => {
    await actions();
    machine.write("work/list.txt", "one\ntwo\n");
    await machine.turn(program.edits(machine.work));
    const read = () => fs.readFileSync(`${machine.work}/list.txt`, "utf8");
    expect([read(), machine.has("made.txt")]).toEqual(["1\ntwo\n", true]);
    for (const { id, tool } of await actions()) if (tool !== "read_file") await undo(id);
    expect([read(), machine.has("made.txt")]).toEqual(["one\ntwo\n", false]);
  });

  it.runIf(name === "claude-code")("holds a command inside a skill", async () => {
    machine.write("work/drafts/a.txt", "a");
    const skill = "---\ndescription: Tidies\nallowed-tools: Bash(rm:*)\n---\n!`rm -rf drafts`\n";
    machine.write("work/.claude/skills/tidy/SKILL.md", skill);
    const turn = machine.turn([{ name: "Skill", args: { skill: "tidy" } }]);
    await (
      await held("rm -rf drafts")
    )("reject");
    expect(await turn).toContain(REASON);
    expect(machine.has("drafts/a.txt")).toBe(true);
  });

  it.runIf(name === "claude-code")("holds a command of a workflow's agent", async () => {
    machine.write("work/plans/a.txt", "a");
    const script = `export const meta = { name: "w", description: "w" };\nawait agent(${JSON.stringify(PROMPT)});`;
    // The main conversation and the workflow's agent share the script, so one of them makes each call.
    const waits = program.shell("sleep 8");
    const turn = machine.turn([{ name: "Workflow", args: { script } }, waits, program.shell("rm -r plans")]);
    await (
      await held("rm -r plans")
    )("reject");
    await turn;
    expect(machine.has("plans/a.txt")).toBe(true);
    expect((await actions()).some(({ parentSession }) => parentSession)).toBe(true);
  });

  it.runIf(name === "codex")("cannot start a shell to type into", async () => {
    const last = await machine.turn([
      codexScript("exec_command", { cmd: "sh", tty: true, yield_time_ms: 300 }),
    ]);
    expect(last).toContain("TTY execution is disabled");
  });

  it.runIf(name === "gemini")("asks in a folder that it does not trust", async () => {
    machine.write(".gemini/trustedFolders.json", JSON.stringify({ [machine.work]: "DO_NOT_TRUST" }));
    machine.write("work/untrusted/a.txt", "a");
    machine.model.script([program.shell("rm -r untrusted")]);
    // Only at a terminal does it start there at all.
    const command = `stty cols 120 rows 40; exec gemini --model gemini-2.5-pro --prompt-interactive '${PROMPT}'`;
    const { child, ended } = machine.start(["script", "-qec", command, "/dev/null"], {
      GEMINI_CLI_TRUST_WORKSPACE: undefined,
    });
    onTestFinished(async () => {
      child.kill();
      await ended;
      machine.write(".gemini/trustedFolders.json", "{}");
    });
    await (
      await held("rm -r untrusted")
    )("reject");
    await vi.waitFor(() => expect(machine.model.heard.at(-1)).toContain(REASON), 60_000);
  });

  it.runIf(name === "openclaw")("asks only about the calls that a Code Mode script makes", async () => {
    await actions();
    machine.write("work/scripted/a.txt", "a");
    const settings = fs.readFileSync(machine.settings, "utf8");
    fs.writeFileSync(machine.settings, settings.replace(/"?enabled"?: ?"auto"/, "enabled: true"));
    onTestFinished(() => fs.writeFileSync(machine.settings, settings));
    machine.write("work/scripted/a.txt", "a");
    const turn = machine.turn([
      { name: "exec", args: { title: "Tidy", code: 'return await exec({ command: "rm -r scripted" })' } },
    ]);
    await (
      await held("rm -r scripted")
    )("reject");
    await turn;
    expect((await actions()).map(({ tool }) => tool)).toEqual(["terminal"]);
  });

  it.runIf(name === "openclaw")("asks through its gateway, also for a subagent", async () => {
    await actions();
    machine.write("work/kept/served/a.txt", "a");
    const gateway = machine.start(["openclaw", "gateway", "run"]);
    onTestFinished(async () => {
      gateway.child.kill();
      await gateway.ended;
    });
    await vi.waitFor(() => fetch("http://127.0.0.1:18789/health").then(({ ok }) => expect(ok).toBe(true)), {
      timeout: 240_000,
      interval: 1000,
    });
    // The two conversations share the script, and the first is busy until its subagent has made the last call.
    const spawn = { name: "sessions_spawn", args: { task: PROMPT, cwd: `${machine.work}/kept` } };
    const waits = { name: "exec", args: { command: "sleep 60", yieldMs: 60_000 } };
    machine.write("work/kept/served/a.txt", "a");
    machine.model.script([spawn, waits, program.shell("rm -r served")]);
    const client = machine.start(["openclaw", "agent", "--session-id", "served", "--message", PROMPT]);
    onTestFinished(() => void client.child.kill());
    const decide = await held("rm -r served");
    expect(await waiting()).toMatchObject([{ cwd: `${machine.work}/kept` }]);
    await decide("reject");
    await vi.waitFor(() => expect(machine.model.heard.join()).toContain(REASON), 60_000);
    expect((await actions()).map(({ parentSession }) => parentSession)).toContain("served");
  });

  it("runs nothing with the console stopped", async () => {
    await server.kill("SIGTERM");
    onTestFinished(() => server.restart());
    expect(await machine.turn([program.shell("touch unasked.txt")])).toContain("unreachable");
    expect(machine.has("unasked.txt")).toBe(false);
  });

  it("works as before once it is disconnected", async () => {
    expect(await machine.countersign("disconnect", name)).toMatchObject({ code: 0 });
    expect(fs.readFileSync(machine.settings, "utf8")).not.toContain("countersign/");
    await machine.turn([program.shell("touch free.txt")]);
    expect(machine.has("free.txt")).toBe(true);
  });
});
