// connect, doctor, the plugin and disconnect against the real console. Hermes is the plugin tests' stand-in.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import type { WireAction, WireApproval } from "@/lib/core/api/actions";
import { runCli } from "@/test/cli";
import { startOnSharedCluster, type TestConsole } from "@/test/console";
import { ConsoleClient } from "../console-client";
import { packageRoot } from "../package-root";

const CONFIG = "# mine\nmodel:\n  api_key: ${KEY}\n";
const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "countersign-hermes-")));
const env = {
  PYTHONPATH: [scratch, join(packageRoot, "integrations/hermes/tests")].join(":"),
  PYTHONDONTWRITEBYTECODE: "1",
};
let server: TestConsole;

function newHome(): string {
  const home = fs.mkdtempSync(join(scratch, "home-"));
  fs.writeFileSync(join(home, "config.yaml"), CONFIG);
  return home;
}

const settingsFile = (home: string) => join(home, "plugins/countersign/settings.json");
const settings = (home: string) => JSON.parse(fs.readFileSync(settingsFile(home), "utf8"));
const agentOf = (home: string) => new ConsoleClient(server.url, settings(home).token);
const connect = (home: string, ...flags: string[]) => runCli(["connect", "hermes", "--home", home, ...flags]);
const disconnect = (home: string) => runCli(["disconnect", "hermes", "--home", home]);
const doctor = (home: string, more = {}) =>
  runCli(["doctor", "--home", home, "--python", "python3"], { env: { ...env, ...more } });

async function connectedHome(): Promise<string> {
  const home = newHome();
  expect(await connect(home, "--data", server.data, "--yes")).toMatchObject({ code: 0, stderr: "" });
  return home;
}

beforeAll(async () => {
  fs.mkdirSync(join(scratch, "hermes_cli"));
  fs.writeFileSync(
    join(scratch, "hermes_cli/__init__.py"),
    "import stand_in_hermes\nstand_in_hermes.StandInHermes()\n",
  );
  server = await startOnSharedCluster();
}, 600_000);

afterAll(async () => {
  await server?.stop();
  fs.rmSync(scratch, { recursive: true });
});

describe("connect hermes", () => {
  it("shows the changes and makes none without a terminal or --yes", async () => {
    const home = newHome();
    const { code, stdout, stderr } = await connect(home, "--data", server.data);
    expect([code, fs.readdirSync(home)]).toEqual([2, ["config.yaml"]]);
    expect(stdout).toMatch(/\+ +- countersign/);
    expect(stderr).toContain("Nothing was changed");
  });

  it("spends a one-time code, and is safe to run again", async () => {
    const home = newHome();
    const { code } = await server.operator().request<{ code: string }>("POST", "/enrolments");
    const flags = ["--url", server.url, "--code", code, "--name", "sales", "--yes"];
    expect((await connect(home, ...flags)).stdout).toMatch(/Connected as sales[^]*Restart Hermes/);
    const first = settings(home);
    expect((await connect(home, ...flags)).stdout).toContain("already connected");

    fs.appendFileSync(join(home, "plugins/countersign/gate.py"), "# older\n");
    expect((await connect(home, "--yes")).stdout).toContain("Connected as sales");
    expect(settings(home)).toEqual(first);

    const other = newHome();
    expect([(await connect(other, ...flags)).code, fs.readdirSync(other)]).toEqual([2, ["config.yaml"]]);
  });

  it("stores no person's token, and what it stores cannot approve", async () => {
    const home = newHome();
    const admin = await server.token("admin", "admin");
    expect((await connect(home, "--url", server.url, "--token", admin, "--yes")).code).toBe(0);
    expect(settings(home)).toEqual({ url: server.url, token: expect.not.stringContaining(admin) });
    await expect(agentOf(home).request("GET", "/approvals")).rejects.toMatchObject({ code: "forbidden" });
  });

  it("lists what will behave differently, and observes only with a code that allows it", async () => {
    const home = newHome();
    fs.appendFileSync(join(home, "config.yaml"), "command_allowlist: [recursive delete, git status]\n");
    const jobs = [
      { name: "daily-note", schedule: { expr: "0 9 * * *" } },
      { name: "paused-job", enabled: false },
      { name: "backup", no_agent: true },
    ];
    fs.mkdirSync(join(home, "cron"));
    fs.writeFileSync(join(home, "cron/jobs.json"), `\uFEFF${JSON.stringify({ jobs })}\r\n`);
    async function withCode(allowsObserve: boolean) {
      const { code } = await server
        .operator()
        .request<{ code: string }>("POST", "/enrolments", { allowsObserve });
      return connect(home, "--url", server.url, "--code", code, "--name", "gentle", "--observe", "--yes");
    }

    expect(await withCode(false)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("does not allow observe mode"),
    });
    expect(fs.existsSync(settingsFile(home))).toBe(false);

    const { stdout } = await withCode(true);
    expect(stdout.match(/^ {2}- .*/gm)).toEqual([
      "  - daily-note (0 9 * * *)",
      "  - backup",
      "  - recursive delete (rule key, critical)",
    ]);
    expect(stdout).toContain("gentle is in observe mode");
    const risky = { tool: "terminal", args: { command: "rm -r build" }, context: "interactive" };
    expect(await agentOf(home).request("POST", "/actions", risky)).toMatchObject({
      verdict: "allow",
      findings: [{ rule: "observed_hold" }, {}],
    });
  });

  it("names the line of a broken config", async () => {
    const home = newHome();
    fs.appendFileSync(join(home, "config.yaml"), "plugins: countersign\n");
    expect(await connect(home, "--data", server.data, "--yes")).toMatchObject({
      code: 2,
      stderr: "config.yaml, line 4: plugins must be a mapping.\n",
    });
  });
});

describe("disconnect hermes", () => {
  it("restores the bytes and revokes the token", async () => {
    const home = await connectedHome();
    const agent = agentOf(home);
    expect((await disconnect(home)).code).toBe(0);
    expect([fs.readdirSync(home), fs.readFileSync(join(home, "config.yaml"), "utf8")]).toEqual([
      ["config.yaml"],
      CONFIG,
    ]);
    await expect(agent.request("GET", "/agent")).rejects.toMatchObject({ code: "unauthenticated" });
    expect((await disconnect(home)).stdout).toContain("is not connected");
  });
});

describe("the host companion's setup", () => {
  const hostFile = (home: string) => join(home, "countersign-host/settings.json");
  const host = (home: string) =>
    new ConsoleClient(server.url, JSON.parse(fs.readFileSync(hostFile(home), "utf8")).token);

  it("turns the write gates on only when told to, and doctor says how things stand", async () => {
    const home = newHome();
    const { stdout } = await connect(home, "--data", server.data, "--yes");
    expect(stdout).toMatch(/add --write-gates[^]*Undo covers the project/);
    expect(fs.statSync(hostFile(home)).mode & 0o777).toBe(0o600);
    expect((await doctor(home)).stdout).toMatch(
      /ok +The companion is running[^]*skills.write_approval is off/,
    );

    expect((await connect(home, "--yes", "--write-gates")).stdout).toMatch(/\+ +write_approval: true/);
    expect((await doctor(home)).stdout).toMatch(
      /ok +The companion is running[^]*ok +memory.write_approval is on/,
    );
    await disconnect(home);
    expect([fs.readdirSync(home), fs.readFileSync(join(home, "config.yaml"), "utf8")]).toEqual([
      ["config.yaml"],
      CONFIG,
    ]);
  });

  it("stores only the workspaces that a person names", async () => {
    const [home, first, second] = [newHome(), newHome(), newHome()];
    const stored = () => JSON.parse(fs.readFileSync(hostFile(home), "utf8")).workspaces;
    fs.appendFileSync(join(home, "config.yaml"), `terminal:\n  cwd: ${first}\n`);
    await connect(home, "--data", server.data, "--yes");
    expect(stored()).toEqual([]);

    expect(await connect(home, "--yes", "--workspace", join(first, "config.yaml"))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("is not a folder"),
    });
    for (const folder of [first, second]) await connect(home, "--yes", "--workspace", folder);
    expect(stored()).toEqual([first, second]);
    fs.rmSync(second, { recursive: true });
    expect((await doctor(home)).stdout).toMatch(/ok +Changes in .* can be undone[^]*is no longer a folder/);
    await connect(home, "--yes", "--forget-workspaces", "--workspace", first);
    expect(stored()).toEqual([first]);
    await host(home).request("POST", "/host/contents", { contents: [] });
  });

  it("is shared by a home's profiles, and goes with the last of them", async () => {
    const home = await connectedHome();
    const [stored, client] = [fs.readFileSync(hostFile(home), "utf8"), host(home)];
    const sales = join(home, "profiles/sales");
    fs.mkdirSync(sales, { recursive: true });
    expect((await connect(sales, "--data", server.data, "--yes")).code).toBe(0);
    expect((await disconnect(home)).stdout).toContain("The companion stays");
    expect([fs.readFileSync(hostFile(home), "utf8"), fs.existsSync(hostFile(sales))]).toEqual([
      stored,
      false,
    ]);
    await client.request("POST", "/host/contents", { contents: [] });

    await disconnect(sales);
    expect(fs.existsSync(hostFile(home))).toBe(false);
    await expect(client.request("POST", "/host/contents", { contents: [] })).rejects.toMatchObject({
      code: "unauthenticated",
    });
  });

  it("is added to a home that was connected without it, which keeps its agent's token", async () => {
    const home = await connectedHome();
    const first = settings(home);
    const { code } = await server.operator().request<{ code: string }>("POST", "/enrolments");
    for (const flags of [
      ["--data", server.data],
      ["--code", code],
    ]) {
      fs.rmSync(join(home, "countersign-host"), { recursive: true });
      expect((await connect(home, "--yes")).stdout).toContain("Run this again with --code");
      await connect(home, "--yes", ...flags);
      expect([await host(home).request("POST", "/host/contents", { contents: [] }), settings(home)]).toEqual([
        { stored: 0 },
        first,
      ]);
    }
  });
});

describe("doctor", () => {
  it("proves that the console stops the probe, and says what the agent can reach", async () => {
    const { code, stdout } = await doctor(await connectedHome());
    expect(stdout).toMatch(
      /ok +Hermes dispatched `echo countersign-doctor-probe \w+`, and the console blocked it/,
    );
    expect(stdout).toContain("guarded against mistakes only");
    expect(code).toBe(0);
  });

  it("passes a newer Hermes, names what one lacks, and fails one that isolates its plugins", async () => {
    const home = await connectedHome();
    const newer = await doctor(home, { STAND_IN_HERMES: "newer" });
    expect([newer.code, newer.stdout]).toEqual([0, expect.not.stringContaining("This Hermes has no")]);

    fs.writeFileSync(
      join(scratch, "hermes_bootstrap.py"),
      "import hermes_cli, sys\ndel sys.modules['tools.process_registry'].process_registry\n",
    );
    onTestFinished(() => fs.rmSync(join(scratch, "hermes_bootstrap.py")));
    const config = join(home, "config.yaml");
    fs.writeFileSync(
      config,
      fs.readFileSync(config, "utf8").replace("plugins:", "plugins:\n  isolation: host"),
    );
    const { code, stdout } = await doctor(home);
    expect(stdout.replace(/\s+/g, " ")).toMatch(
      /plugins.isolation is host.*has no tools.process_registry:process_registry.get, so a background command's end is unknown/,
    );
    expect(code).toBe(1);
  });

  it("finds safe mode, an outdated copy and a profile that was never connected", async () => {
    const home = await connectedHome();
    fs.appendFileSync(join(home, "plugins/countersign/gate.py"), "# older\n");
    const { code, stdout } = await doctor(home, { HERMES_SAFE_MODE: "1" });
    expect(stdout).toMatch(/copy differs[^]*HERMES_SAFE_MODE is set[^]*The probe was not stopped/);
    expect([code, (await doctor(newHome())).code]).toEqual([1, 1]);
  });
});

describe("the plugin", () => {
  const PROGRAM = `
import pathlib, sys
from stand_in_hermes import StandInHermes
hermes = StandInHermes()
hermes.load(pathlib.Path(sys.argv[1], "plugins/countersign"))
print(hermes.call("terminal", {"command": sys.argv[2]}, lambda: "ran, and Hermes " + hermes.guard(sys.argv[2])))`;

  // The stand-in's terminal runs nothing.
  async function call(home: string, command: string): Promise<string> {
    const options = { env: { ...process.env, ...env } };
    return (await promisify(execFile)("python3", ["-c", PROGRAM, home, command], options)).stdout.trim();
  }

  it("runs a read at once, an approved call across a restart, and never a rejected one", async () => {
    const home = await connectedHome();
    const approver = new ConsoleClient(server.url, await server.token("approver", "approver"));
    const waiting = () =>
      vi.waitUntil(
        async () => (await approver.request<{ items: WireApproval[] }>("GET", "/approvals")).items[0],
        60_000,
      );
    expect(await call(home, "ls")).toBe("ran, and Hermes passed it");

    const approved = call(home, "rm -r first");
    await waiting();
    await server.restart();
    const { id, nonce } = await waiting();
    await approver.request("POST", `/approvals/${id}`, { decision: "approve", nonce });
    expect(await approved).toBe("ran, and Hermes passed it");
    expect((await approver.request<WireAction>("GET", `/actions/${id}`)).state).toBe("settled");

    const rejected = call(home, "rm -r second");
    const card = await waiting();
    await approver.request("POST", `/approvals/${card.id}`, {
      decision: "reject",
      nonce: card.nonce,
      reason: "Keep it",
    });
    expect(await rejected).toMatch(/BLOCKED: User denied.*approver rejected it.*Keep it/);
  });

  it("leaves Hermes its own prompt in observe mode", async () => {
    const home = newHome();
    expect((await connect(home, "--data", server.data, "--observe", "--yes")).code).toBe(0);
    expect(await call(home, "rm -r third")).toBe("ran, and Hermes asked");
  });

  it("blocks while the console is stopped, which doctor does not take for proof", async () => {
    const home = await connectedHome();
    await server.kill("SIGTERM");
    expect(await call(home, "ls")).toMatch(/BLOCKED: Action not run.*unreachable/);
    expect(await doctor(home)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("stopped, but not by the console"),
    });
    expect(await disconnect(home)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("token was not revoked"),
    });
  });
});
