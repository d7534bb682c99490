import fs from "node:fs";
import { randomBytes } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach } from "vitest";
import { exchange, reach } from "@/cli/companion/socket";

/** Ends the companion that `connect` or an adapter started in the background. */
export async function stopCompanion(folder = process.env.COUNTERSIGN_COMPANION_DIR!): Promise<void> {
  const socket = fs.existsSync(folder) ? await reach(folder) : undefined;
  const status =
    socket && (await exchange<{ pid: number; isBackground: boolean }>(socket, { op: "leave" }, 30_000));
  for (let tries = 0; status?.isBackground && isAlive(status.pid) && tries < 1000; tries++) await sleep(20);
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Points this process, and the commands that it runs, at a new companion's folder. Gives the way to leave it. */
export function useOwnCompanionFolder(): () => Promise<void> {
  const earlier = process.env.COUNTERSIGN_COMPANION_DIR;
  const path = join(fs.realpathSync(tmpdir()), `countersign-companion-${randomBytes(5).toString("hex")}`);
  process.env.COUNTERSIGN_COMPANION_DIR = path;
  return async () => {
    if (earlier) process.env.COUNTERSIGN_COMPANION_DIR = earlier;
    await stopCompanion(path);
    fs.rmSync(path, { recursive: true, force: true });
  };
}

/** For a file whose tests build on agents that earlier ones connected. */
export function shareOneCompanion(): void {
  const shared = process.env.COUNTERSIGN_COMPANION_DIR;
  beforeEach(() => void (process.env.COUNTERSIGN_COMPANION_DIR = shared));
}
