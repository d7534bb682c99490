import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { ConsoleClient } from "@/cli/console-client";
import { packageRoot } from "@/cli/package-root";
import { cleanEnvironment, runCli } from "@/test/cli";
import { type TestConsole, clusterPid, startConsole } from "@/test/console";
import { refusalOfStart, scratchFolder, startForTest } from "@/test/launcher";
import { createEmptyDatabase } from "@/test/postgres";
import { isRunning, waitUntil } from "../processes";

const modeOf = (path: string) => statSync(path).mode & 0o777;
const listApprovals = ({ url }: TestConsole, token: string) =>
  new ConsoleClient(url, token).request("GET", "/approvals");
const NO_APPROVALS = { items: [] };

// One console's life, in order, since a start is what costs.
describe("a private cluster", () => {
  let running: TestConsole;
  let token: string;
  beforeAll(async () => void (running = await startConsole()));
  afterAll(() => running.stop());

  it("is the default, and keeps its files private", async () => {
    const { url, data } = running;
    expect(running.output()).toContain(`Countersign is running at ${url}\nStorage: a private PostgreSQL`);
    expect(running.output()).toContain(`node bin/countersign.js connect --data ${data}`);
    expect(running.output()).not.toContain("Next.js");
    const setupPage = await fetch(running.setupUrl!);
    expect(setupPage.status).toBe(200);
    expect(setupPage.headers.get("x-frame-options")).toBe("DENY");
    expect(setupPage.headers.get("x-powered-by")).toBeNull();
    const modes = [".", "postgres", "secret", "operator.json"].map((name) => modeOf(join(data, name)));
    expect(modes).toEqual([0o700, 0o700, 0o600, 0o600]);

    const created = await runCli(["token", "create", "--role", "approver", "--name", "lead", "--data", data]);
    expect(created).toEqual({ code: 0, stdout: expect.stringMatching(/^\S+\n$/), stderr: "" });
    token = created.stdout;
    expect(await listApprovals(running, token)).toMatchObject(NO_APPROVALS);
    const reset = await runCli(["password", "reset", "lead", "--data", data]);
    expect((await fetch(reset.stdout.trim())).status).toBe(200);
    expect(await refusalOfStart(["--data", data])).toContain(`in use by the console at ${url}`);
  });

  it("is adopted after kill -9, and recovers when it was killed too", async () => {
    const firstOperator = running.operator();
    const database = clusterPid(running.data);

    await running.kill();
    await expect(fetch(running.url)).rejects.toThrow();
    await running.restart();
    expect(clusterPid(running.data)).toBe(database);
    await expect(firstOperator.request("GET", "/approvals")).rejects.toMatchObject({
      code: "unauthenticated",
    });

    process.kill(database, "SIGKILL");
    expect(await running.ended()).toBe(2);
    expect(running.output()).toContain("PostgreSQL stopped unexpectedly");
    await running.restart({ env: { COUNTERSIGN_DATABASE: "pglite" } });
    expect(running.output()).toContain("COUNTERSIGN_DATABASE=pglite is ignored");
    expect(await listApprovals(running, token)).toMatchObject(NO_APPROVALS);
  });

  it("stops with the console", async () => {
    const database = clusterPid(running.data);
    expect(await running.kill("SIGINT")).toBe(0);
    expect(isRunning(database)).toBe(false);
    expect(readdirSync(running.data)).not.toContain("operator.json");
  });

  it("never starts afresh over a lost secret, database or PostgreSQL", async () => {
    const { data } = running;
    const noPostgres = { COUNTERSIGN_POSTGRES_BIN: scratchFolder() };
    expect(await refusalOfStart(["--data", data], noPostgres)).toMatch(
      /needs PostgreSQL \d+, and none was found/,
    );
    expect(await refusalOfStart(["--data", data, "--demo"])).toContain("holds real data");

    renameSync(join(data, "secret"), join(data, "secret.moved"));
    expect(await refusalOfStart(["--data", data])).toContain("already has a secret");
    expect(existsSync(join(data, "secret"))).toBe(false);
    expect(existsSync(join(data, "postgres/postmaster.pid"))).toBe(false);

    renameSync(join(data, "postgres"), join(data, "postgres.moved"));
    expect(await refusalOfStart(["--data", data])).toContain("postgres is missing");
  });
});

describe("npm start", () => {
  it("stops the console and its database when npm alone gets SIGTERM", async () => {
    const data = scratchFolder();
    const npm = spawn("npm", ["start", "--", "--port", "0", "--data", data], {
      cwd: packageRoot,
      env: cleanEnvironment(),
    });
    let printed = "";
    npm.stdout.on("data", (text) => (printed += text));
    await waitUntil(() => printed.includes("Stop with Ctrl-C.") || npm.exitCode !== null, 100);
    const database = clusterPid(data);
    npm.kill();
    // The pipes close only when the console, which shares them, has ended.
    await once(npm, "close");
    expect(isRunning(database)).toBe(false);
  });
});

describe("DATABASE_URL", () => {
  it("serves replicas that share its secret, refuses others, and ends a long-poll when told to stop", async () => {
    const databaseUrl = await createEmptyDatabase();
    const first = await startForTest({ databaseUrl, policy: "mode: manual\n" });
    expect(first.output()).toMatch(/Storage: PostgreSQL \d+ from DATABASE_URL/);
    const secret = readFileSync(join(first.data, "secret"), "utf8");
    const second = await startForTest({
      databaseUrl,
      secret,
      args: ["--public-url", "https://Approvals.example.com/"],
    });
    expect(second.output()).toContain(
      `running at https://approvals.example.com (on this machine, ${second.url})`,
    );
    expect(existsSync(join(second.data, "secret"))).toBe(false);
    expect(await listApprovals(second, await first.token("approver", "lead"))).toMatchObject(NO_APPROVALS);

    const stranger = { DATABASE_URL: databaseUrl, COUNTERSIGN_SECRET: "x".repeat(32) };
    expect(await refusalOfStart(["--data", scratchFolder()], stranger)).toMatch(/secret/i);

    const agent = new ConsoleClient(first.url, await first.token("agent", "worker"));
    const held = await agent.request<{ id: string }>("POST", "/actions", {
      tool: "terminal",
      args: { command: "touch notes" },
    });
    let waiting = true;
    const poll = agent.request("GET", `/actions/${held.id}?wait=50`).finally(() => (waiting = false));
    onTestFinished(async () => void (await poll.catch(() => {})));
    expect(await waitUntil(() => !waiting, 1)).toBe(false);
    expect(await first.kill("SIGTERM")).toBe(0);
    expect(await poll).toMatchObject({ state: "held" });
    expect(await refusalOfStart(["--data", first.data])).toContain("DATABASE_URL, which is not set");
  });
});

describe("--demo", () => {
  it("ignores DATABASE_URL, works under a closed parent and a long, odd path, and never serves real data", async () => {
    const parent = scratchFolder();
    // Elsewhere a socket's path cannot be made shorter.
    const data = join(parent, "long ".repeat(process.platform === "linux" ? 30 : 0), "it's 100% é, #1");
    const running = await startForTest({ data, demo: true, databaseUrl: "not a database", secret: "short" });
    expect(running.output()).toContain("Storage: a private PostgreSQL");
    expect(await listApprovals(running, await running.token("approver", "lead"))).toHaveProperty("items");
    expect(modeOf(parent)).toBe(0o700);
    expect(await running.kill("SIGTERM")).toBe(0);
    expect(await refusalOfStart(["--data", data])).toContain("holds a demo");
  });
});
