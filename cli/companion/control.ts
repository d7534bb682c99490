// How the other commands find, start and ask the companion.
import fs from "node:fs";
import { delimiter, join } from "node:path";
import { YOUNG_GENERATION } from "@/lib/host/checkpoints/heap";
import type { CompanionFolder } from "@/lib/host/companion/folder";
import { lockCompanion } from "@/lib/host/companion/lock";
import { logFile, writeStartScript } from "@/lib/host/companion/start-script";
import { DISK } from "@/lib/host/hooks/disk";
import { installedBuild, PROGRAM } from "./build";
import type { Request, Status } from "./protocol";
import { exchange, reach, start } from "./socket";

const ANSWER_MS = 30_000;
const LEAVE_SECONDS = 20;

/** Undefined if none runs, or it does not answer. */
export async function askCompanion({ path }: CompanionFolder, request: Request): Promise<Status | undefined> {
  const socket = await reach(path);
  const status = socket && (await exchange<Status>(socket, request, ANSWER_MS));
  return status?.agents ? status : undefined;
}

/** The name on PATH outlasts an upgrade of Node, which the real path often does not. */
function nodePath(): string {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "node"));
  const isThisNode = (path: string): boolean =>
    path.startsWith("/") && fs.existsSync(path) && fs.realpathSync(path) === process.execPath;
  return onPath.find((path) => isThisNode(path) && !path.includes("multishells")) ?? process.execPath;
}

/** Starts it as an adapter would, unless it runs, and waits until it has tried to connect this agent. */
export async function ensureRunning(folder: CompanionFolder, agent: string): Promise<Status | undefined> {
  if (!(await reach(folder.path))?.destroy()) await start(folder.path, ANSWER_MS);
  return askCompanion(folder, { op: "reload", agent });
}

/** Gives the lock, once a companion that was told to leave has done so. */
export const awaitLeaving = (folder: CompanionFolder): Promise<number | undefined> =>
  lockCompanion(folder, LEAVE_SECONDS);

/** Makes this copy of Countersign the one that is started from now on, and ends another's process. */
export async function installCompanion(folder: CompanionFolder): Promise<void> {
  const isChanged = writeStartScript(folder, [nodePath(), YOUNG_GENERATION, PROGRAM, "host", "--background"]);
  const running = await askCompanion(folder, { op: "status" });
  if (!running?.isBackground || (running.build === installedBuild() && !isChanged)) return;
  await askCompanion(folder, { op: "leave" });
  const lock = await lockCompanion(folder, 2);
  if (lock !== undefined) fs.closeSync(lock);
}

export function whyNotRunning(folder: CompanionFolder): string {
  const lines = DISK.tail(logFile(folder)).trim().split("\n").slice(-25);
  const last = lines.findLast((line) => /^\w*Error\b/.test(line)) ?? lines.at(-1);
  return last ? `${logFile(folder)} says: ${last.slice(0, 300)}` : `It left nothing in ${logFile(folder)}.`;
}
