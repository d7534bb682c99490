// Stores what a release leaves on an agent's machine, with its console's backup, in test/stored/machines/.
// It drives a built checkout of that release, through its commands and public routes alone:
//   npx tsx scripts/store-machine.ts CHECKOUT
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { packageRoot } from "@/cli/package-root";
import { readMigrations } from "@/lib/services/db/migrate";
import { apiClient } from "@/test/api";
import { runCli, spawnCli } from "@/test/cli";
import { startConsole } from "@/test/console";
import { at, storeFiles, takeMachine } from "@/test/stored/machines/files";
import { BEFORE, HOMES, STAGED } from "@/test/stored/machines/story";

/** Once armed, dies just before the second file that it would put in place. */
const CRASH = `
const fs = require("node:fs");
const rename = fs.renameSync;
let placed = 0;
fs.renameSync = (from, to) => {
  const isPlacing = fs.existsSync(__filename + ".armed") && /\\/\\w+\\.(md|csv)$/.test(String(to));
  if (isPlacing && ++placed === 2) process.kill(process.pid, "SIGKILL");
  return rename(from, to);
};`;

const checkout = resolve(process.argv[2] ?? ".");
const bin = join(checkout, "dist/cli/main.js");
const name = readMigrations(join(checkout, "prisma/migrations")).at(-1)!.name;
const folder = join(packageRoot, "test/stored/machines", name);
if (fs.existsSync(folder)) throw new Error(`${folder} exists. A stored machine is never written again.`);

const leaveMachine = await takeMachine();
const site = await startConsole({ bin });
const [crash, armed] = [join(site.data, "../crash.cjs"), join(site.data, "../crash.cjs.armed")];
const leadToken = await site.token("security", "lead");
const lead = apiClient(site.url, leadToken);

function write(path: string, text: string): void {
  fs.mkdirSync(dirname(at(path)), { recursive: true });
  fs.writeFileSync(at(path), text);
}

async function until<T>(check: () => Promise<T> | T): Promise<NonNullable<T>> {
  for (let tries = 0; tries < 600; tries++, await sleep(100)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`This never came true: ${check}`);
}

async function run(...args: string[]): Promise<void> {
  const { code, stderr } = await runCli([...args, "--data", site.data], { bin });
  if (code !== 0) throw new Error(stderr);
}

async function startCompanion(home: string): Promise<ReturnType<typeof spawnCli>> {
  fs.rmSync(armed, { force: true });
  const companion = spawnCli(["host", "--home", at(home)], { bin, env: { NODE_OPTIONS: `-r ${crash}` } });
  await until(() => companion.printed.stdout.includes("Connected"));
  return companion;
}

/** Stages a write as Hermes does, and gives its action. */
async function stage(key: keyof typeof STAGED): Promise<string> {
  const { home, id, subsystem, payload, shows } = STAGED[key];
  const record = { id, subsystem, origin: "assistant_tool", created_at: Date.now() / 1000, payload };
  write(`${home}/pending/${subsystem}/${id}.json`, JSON.stringify(record));
  return until(async () => {
    const items: { id: string; headline: string }[] = (await lead.get("/approvals")).body.items;
    return items.find(({ headline }) => headline.includes(shows))?.id;
  });
}

/** The command is only proposed: `change` does what it would. */
async function act(command: string, change: () => void): Promise<string> {
  const { token } = JSON.parse(fs.readFileSync(at("hermes/plugins/countersign/settings.json"), "utf8"));
  const agent = apiClient(site.url, token);
  const call = { tool: "terminal", args: { command }, cwd: at("work") };
  const { id, state } = await agent.propose({ ...call, context: "interactive", backend: "local" });
  if (state === "held") await lead.decide(id, "approve").then(() => agent.post(`/actions/${id}/claim`, call));
  change();
  await agent.post(`/actions/${id}/outcome`, { status: "ok" });
  return id;
}

async function leaveWorkOpen(): Promise<Record<string, string>> {
  const remove = (...paths: string[]): void =>
    paths.forEach((path) => fs.rmSync(at(`work/${path}`), { recursive: true }));

  const first = await startCompanion("hermes");
  const deleted = await act("rm -r exports", () => remove("exports"));
  const overwritten = await act("echo new > notes.md", () => write("work/notes.md", "new\n"));
  const applied = await stage("applied");
  await lead.decide(applied, "approve");
  await until(async () => (await lead.state(applied)) === "settled");
  const waiting = await stage("waiting");
  const halfUndone = await act("rm a.csv b.csv", () => remove("a.csv", "b.csv"));
  fs.writeFileSync(armed, "");
  await lead.post(`/actions/${halfUndone}/undo`);
  await first.ended;

  const second = await startCompanion("other-hermes");
  const [halfApplied, approved] = [await stage("halfApplied"), await stage("approved")];
  fs.writeFileSync(armed, "");
  await lead.decide(halfApplied, "approve");
  await second.ended;
  await lead.decide(approved, "approve");
  return { deleted, overwritten, applied, waiting, halfUndone, halfApplied, approved };
}

try {
  process.env.COUNTERSIGN_COMPANION_DIR = at("companion");
  fs.writeFileSync(crash, CRASH);
  for (const [path, text] of Object.entries(BEFORE)) write(path, text);
  for (const [home, agent] of Object.entries(HOMES)) {
    const more = agent === "hermes" ? ["--write-gates", "--workspace", at("work")] : [];
    await run("connect", agent, "--home", at(home), "--name", home, "--yes", ...more);
  }
  const facts = { url: site.url, lead: leadToken, actions: await leaveWorkOpen() };
  const backup = join(site.data, "../backup");
  await run("backup", backup);
  await site.kill("SIGTERM");

  fs.mkdirSync(join(folder, "data"), { recursive: true });
  for (const file of ["countersign.json", "secret"])
    fs.copyFileSync(join(site.data, file), join(folder, "data", file));
  fs.writeFileSync(join(folder, "database.jsonl"), gunzipSync(fs.readFileSync(backup)));
  fs.writeFileSync(join(folder, "facts.json"), JSON.stringify(facts));
  for (const name of ["socket", "start", "log"]) fs.rmSync(at(`companion/${name}`), { force: true });
  storeFiles(join(folder, "files.jsonl"));
  execFileSync("npx", ["oxfmt", folder], { cwd: packageRoot });
  console.log(`Wrote ${folder}`);
} finally {
  await site.stop();
  leaveMachine();
}
