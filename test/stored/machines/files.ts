// An agent's machine as text, since git keeps neither modes nor empty folders.
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryLock } from "@/cli/launcher/folder-lock.js";

/** Fixed, because journals, snapshots and the console's encrypted columns name it. */
const MACHINE = "/tmp/countersign-stored-machine";

/** Our own programs, which `connect` replaces, are stored empty. */
const PROGRAM = /\/countersign\/[\w/]+\.(py|cjs)$/;

export const at = (path: string) => join(MACHINE, path);

/** Empties the folder, and keeps other test runs out of it until the function that it gives is called. */
export async function takeMachine(): Promise<() => void> {
  let release;
  while (!(release = await tryLock(`${MACHINE}.lock`))) await sleep(500);
  fs.rmSync(MACHINE, { recursive: true, force: true });
  fs.mkdirSync(MACHINE);
  return () => {
    fs.rmSync(MACHINE, { recursive: true });
    release();
  };
}

export function storeFiles(file: string): void {
  const lines = fs
    .readdirSync(MACHINE, { recursive: true, encoding: "utf8" })
    .sort()
    .map((path) => {
      const stats = fs.lstatSync(at(path));
      const text = stats.isDirectory() ? null : PROGRAM.test(path) ? "" : fs.readFileSync(at(path), "latin1");
      return `${JSON.stringify({ path, mode: (stats.mode & 0o7777).toString(8), text })}\n`;
    });
  fs.writeFileSync(file, lines.join(""));
}

export function layOutFiles(file: string, edit: (text: string) => string): void {
  for (const line of fs.readFileSync(file, "utf8").trim().split("\n")) {
    const { path, mode, text } = JSON.parse(line);
    if (text === null) fs.mkdirSync(at(path));
    else fs.writeFileSync(at(path), edit(text), "latin1");
    fs.chmodSync(at(path), mode);
  }
}
