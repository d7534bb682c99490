// Undo through the real console and companion. The agent's commands are only proposed: the test makes their changes.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { tryFlock } from "@/lib/host/companion/flock";
import { type ApiClient, apiClient } from "@/test/api";
import { runCli } from "@/test/cli";
import { endOf, heldWrites, startCompanion, until, withConsole } from "@/test/companion";
import type { TestConsole } from "@/test/console";
import { picture } from "@/test/host-requests";
import { scratchHome } from "@/test/scratch-home";

/** Once armed, counts the calls that change the disk from a restore's first, and dies just before the chosen one. */
const PRELOAD = `
const fs = require("node:fs");
const [armed, disarm] = [__dirname + "/die-at", fs.unlinkSync];
let count = 0;
for (const name of ["writeFileSync", "renameSync", "mkdirSync", "linkSync", "unlinkSync", "rmdirSync", "rmSync", "fchmodSync"]) {
  const real = fs[name];
  fs[name] = (...args) => {
    const isCounted = fs.existsSync(armed) && (count > 0 || String(args[0]).includes("/restore-"));
    if (isCounted && ++count === Number(fs.readFileSync(armed, "utf8"))) {
      disarm(armed);
      process.kill(process.pid, "SIGKILL");
    }
    return real(...args);
  };
}`;
/** Each kill costs a start of the companion. KILL_STRIDE=1 tries every step. */
const STRIDE = Number(process.env.KILL_STRIDE ?? 6);

let server: TestConsole;
let reviewer: ApiClient;
withConsole((started) => ({ server, reviewer } = started));

async function connected(files: Record<string, string>) {
  const [home, work] = [scratchHome({ "config.yaml": "", "preload.cjs": PRELOAD }), scratchHome(files)];
  await runCli([
    "connect",
    "hermes",
    "--home",
    home.path,
    "--data",
    server.data,
    "--yes",
    "--workspace",
    work.path,
  ]);
  const agent = apiClient(server.url, JSON.parse(home.read("plugins/countersign/settings.json")).token);
  async function start() {
    const companion = startCompanion(home.path, [], {
      NODE_OPTIONS: `--require "${home.at("preload.cjs")}"`,
    });
    await companion.said("Connected");
    return companion;
  }
  async function act(command: string, change: () => unknown, told = {}) {
    const call = { tool: "terminal", args: { command }, cwd: work.path };
    const { id, state, undo } = await agent.propose({ ...call, context: "interactive", backend: "local" });
    expect(undo).toEqual({ extent: "full" });
    if (state === "held") {
      await reviewer.decide(id, "approve");
      expect((await agent.post(`/actions/${id}/claim`, call)).status).toBe(200);
    }
    await change();
    await agent.post(`/actions/${id}/outcome`, { status: "ok", ...told });
    return id as string;
  }
  return { home, work, start, act };
}

const undo = async (id: string) => expect((await reviewer.post(`/actions/${id}/undo`)).status).toBe(202);
const undone = (id: string) => until(async () => (await reviewer.state(id)) === "undone");

it("answers for an agent's snapshot while a job waits for a lock, and undoes both", async () => {
  const { home, work, start, act } = await connected({ "notes.txt": "Mine\r\n" });
  home.write("memories/MEMORY.md", "Tea");
  const lock = fs.openSync(home.at("memories/MEMORY.md.lock"), "w+");
  tryFlock(lock);
  home.stage("memory", "0000000a", { action: "add", target: "memory", content: "Likes oolong" });
  await start();
  const { id: staged } = (await heldWrites(reviewer, ""))[0]!;
  await reviewer.decide(staged, "approve");
  await until(async () => (await reviewer.state(staged)) === "released");

  const id = await act("echo x > notes.txt", () => work.write("notes.txt", "x\n"));
  expect(await reviewer.state(staged)).toBe("released");
  fs.closeSync(lock);
  expect(await endOf(reviewer, staged)).toBe("settled");
  for (const each of [id, staged]) await undo(each).then(() => undone(each));
  expect([work.read("notes.txt"), home.read("memories/MEMORY.md")]).toEqual(["Mine\r\n", "Tea"]);
});

it("takes no edit that a person made while the console was down, with or without the call's end", async () => {
  const { work, start, act } = await connected({ bare: "old", told: "old", edited: "old", gone: "old" });
  const companion = await start();
  const ran = { from: new Date().toISOString(), to: "" };
  let bare!: string;
  const told = await act(
    "sed -i s/old/new/ told edited",
    async () => {
      bare = await act("sed -i s/old/new/ bare; rm gone", async () => {
        for (const name of ["bare", "told", "edited"]) work.write(name, "new");
        fs.rmSync(work.at("gone"));
        ran.to = new Date().toISOString();
        await server.kill();
        await sleep(25);
        for (const name of ["bare", "edited"]) work.write(name, "theirs");
        await server.restart();
        await until(() => /Connected[^]*Connected/.test(companion.printed.stdout));
      });
    },
    { ran },
  );
  for (const id of [bare, told]) await undo(id).then(() => undone(id));
  expect(work.tree([""])).toEqual({ bare: "theirs", told: "old", edited: "theirs", gone: "old" });
});

it("ends wholly restored, and undone, after kill -9 in the middle of a restore", async () => {
  const { home, work, start, act } = await connected({ a: "a", "d/sub/b": "b", run: "r" });
  const before = picture(work.path);
  let companion = await start();
  let step = 2;
  for (; ; step += STRIDE) {
    const id = await act("echo x > a; rm -r d; chmod 700 run; touch new", () => {
      work.write("a", "x\n");
      fs.rmSync(work.at("d"), { recursive: true });
      fs.chmodSync(work.at("run"), 0o700);
      work.write("new", "");
    });
    home.write("die-at", String(step));
    await undo(id);
    const { child } = companion;
    await until(async () => child.signalCode || (await reviewer.state(id)) === "undone");
    if (child.signalCode) companion = await start();
    await undone(id);
    expect(picture(work.path), `step ${step}`).toEqual(before);
    if (!child.signalCode) break;
  }
  expect(step).toBeGreaterThan(25);
}, 300_000);
