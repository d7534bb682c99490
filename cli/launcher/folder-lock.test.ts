import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
import { tryLock } from "./folder-lock.js";

let folder: string;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), "countersign-lock-"))));
afterEach(() => rmSync(folder, { recursive: true }));

it("goes to exactly one of many that race, and is free once released", async () => {
  const winners = (await Promise.all(Array.from({ length: 8 }, () => tryLock(folder)))).filter(Boolean);
  expect(winners).toHaveLength(1);
  winners[0]!();
  expect(readdirSync(folder)).toEqual([]);
});

it("is held while another process lives, and free after kill -9", async () => {
  const script = `const { tryLock } = await import(process.argv[1]);
    await tryLock(process.argv[2]); console.log("held"); process.stdin.resume();`;
  const source = join(import.meta.dirname, "folder-lock.js");
  const holder = spawn(process.execPath, ["--input-type=module", "-e", script, source, folder]);
  await once(holder.stdout, "data");
  expect(await tryLock(folder)).toBeUndefined();
  holder.kill("SIGKILL");
  await once(holder, "exit");
  const release = await tryLock(folder);
  expect(readdirSync(folder)).toHaveLength(1);
  release!();
});

it.runIf(process.platform === "linux")("works under a path too long for a socket", async () => {
  const deep = join(folder, "x".repeat(200));
  const release = await tryLock(deep);
  expect(await tryLock(deep)).toBeUndefined();
  release!();
  expect(readdirSync(deep)).toEqual([]);
});
