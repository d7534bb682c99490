import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, it } from "vitest";
import { ConsoleClient } from "@/cli/console-client";
import { packageRoot } from "@/cli/package-root";
import type { WireAction } from "@/lib/core/api/actions";
import { shell } from "@/test/calls";
import { type TestConsole, startConsole } from "@/test/console";
import { refusalOfStart } from "@/test/launcher";

const scratch = mkdtempSync(join(tmpdir(), "countersign-test-"));
const [data, flushLog] = [join(scratch, "data"), join(scratch, "flushes")];
const files = join(data, "pglite/data");
const logFlushes = {
  NODE_OPTIONS: `--import ${pathToFileURL(join(packageRoot, "test/log-flushes.js"))}`,
  FLUSH_LOG: flushLog,
};

const forgetFlushes = () => writeFileSync(flushLog, "");
const flushes = () => readFileSync(flushLog, "utf8").split("\n").map(Number);
const inodeOf = (...path: string[]) => statSync(join(...path)).ino;

function flushesOfWriteAheadLog() {
  const segments = readdirSync(join(files, "pg_wal")).map((name) => inodeOf(files, "pg_wal", name));
  return flushes().filter((inode) => segments.includes(inode)).length;
}

// One console's life, in order, since a start is what costs.
let running: TestConsole;
let agent: ConsoleClient;
const acknowledged: string[] = [];
beforeAll(async () => {
  forgetFlushes();
  running = await startConsole({ data, env: { COUNTERSIGN_DATABASE: "pglite", ...logFlushes } });
  agent = new ConsoleClient(running.url, await running.token("agent", "worker"));
}, 600_000);
afterAll(async () => {
  await running.stop();
  rmSync(scratch, { recursive: true });
});

async function propose() {
  const { id } = await agent.request<WireAction>(
    "POST",
    "/actions",
    shell(`ls ${randomBytes(4).toString("hex")}`),
  );
  acknowledged.push(id);
}

it("is the embedded database, and keeps a second console off its folder", async () => {
  expect(running.output()).toContain(`Storage: the embedded database in `);
  expect(running.output()).not.toMatch(/trial/i);
  expect(await refusalOfStart(["--data", data])).toContain("in use");
});

it("has flushed its new files and folders before it answers", () => {
  const flushed = new Set(flushes());
  // The template is made by initdb and never written again.
  const template = readdirSync(join(files, "base/1")).map((name) => join(files, "base/1", name));
  const made = [scratch, data, join(data, "pglite"), files, join(files, "PG_VERSION"), join(files, "base/1")];
  expect([...made, ...template].filter((path) => !flushed.has(inodeOf(path)))).toEqual([]);
});

it.each(["secret", "countersign.json"])("flushes %s, and then the folder that names it", (name) => {
  const inOrder = flushes();
  expect(inOrder[inOrder.lastIndexOf(inodeOf(data, name)) + 1]).toBe(inodeOf(data));
});

it("flushes each call before it acknowledges it, though the statement before commits lazily", async () => {
  for (let call = 0; call < 20; call++) {
    forgetFlushes();
    await propose();
    expect(flushesOfWriteAheadLog()).toBeGreaterThan(0);
  }
});

it("flushes the folder of the audit checkpoint", async () => {
  forgetFlushes();
  await propose();
  await expect.poll(flushes, { timeout: 30_000 }).toContain(inodeOf(data));
});

it("keeps its engine and every acknowledged call through kill -9, and flushes what it recovers", async () => {
  const before = acknowledged.length;
  const callers = Promise.allSettled(
    Array.from({ length: 4 }, async () => {
      for (;;) await propose();
    }),
  );
  await expect.poll(() => acknowledged.length, { timeout: 30_000 }).toBeGreaterThan(before + 10);
  await running.kill();
  await callers;
  forgetFlushes();
  await running.restart({ env: logFlushes });
  expect(running.output()).toContain("Storage: the embedded database");
  // Only recovery has a reason to flush the template.
  expect(flushes()).toEqual(
    expect.arrayContaining([inodeOf(files, "base/1"), inodeOf(files, "base/1/PG_VERSION")]),
  );
  for (const id of acknowledged) expect(await agent.request("GET", `/actions/${id}`)).toMatchObject({ id });
  expect(await running.kill("SIGTERM")).toBe(0);
});
