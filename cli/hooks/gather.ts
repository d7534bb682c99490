// Hands a call to the companion, which looks at the disk for it, and starts the companion if it is not there.
import fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { HookCall } from "@/lib/core/agents/agent";
import {
  ADAPTER_LINK,
  type AdapterLink,
  CALLS_SOCKET,
  HOOK_MEMORY,
  USUAL_FOLDER,
} from "@/lib/host/companion/names";
import { orUndefined } from "@/lib/host/files";
import type { HookHome } from "@/lib/host/hooks/home";
import type { Looked } from "../companion/protocol";
import { exchange, reach, start } from "../companion/socket";

const WAIT_MS = 5000;
/** For a companion that has just been too slow. */
const SHORT_WAIT_MS = 250;
const REMEMBERED_MS = 60_000;
const WAITS_FOR_START = ["terminal", "execute_code", "process", "write_file", "patch"];

const DOWN: Looked = { evidenceFailed: "down", companionDown: true };
/** One that is only slow may still be in time for the snapshot. */
const LATE: Looked = { evidenceFailed: "late" };

type Trouble = "starting" | "failed" | "slow";

/** Each event is a new process, so the last minute's trouble is kept in a file. */
function recentTrouble(file: string): Trouble | undefined {
  if (!fs.existsSync(file)) return undefined;
  const noted = orUndefined(() => JSON.parse(fs.readFileSync(file, "utf8")) as { at: number; is: Trouble });
  return noted && Math.abs(Date.now() - noted.at) < REMEMBERED_MS ? noted.is : undefined;
}

async function ask({ folder, agent }: AdapterLink, memory: string, call: HookCall): Promise<Looked> {
  const trouble = recentTrouble(memory);
  const note = (is: Trouble): void =>
    orUndefined(() => fs.writeFileSync(memory, JSON.stringify({ at: Date.now(), is }), { mode: 0o600 }));
  let socket = await reach(folder, CALLS_SOCKET);
  if (!socket) {
    if (trouble === "failed" || !fs.existsSync(folder)) return DOWN;
    if (!WAITS_FOR_START.includes(call.tool)) {
      if (trouble !== "starting") void (note("starting"), start(folder, 0));
      return LATE;
    }
    const how = await start(folder, WAIT_MS);
    socket = await reach(folder, CALLS_SOCKET);
    if (!socket) return (note("failed"), how === "over" ? DOWN : LATE);
  }
  const wait = trouble === "slow" ? SHORT_WAIT_MS : WAIT_MS;
  const began = performance.now();
  const answer = await exchange<Looked & { error?: string }>(socket, { agent, call }, wait);
  if (!answer) return performance.now() - began < wait * 0.9 ? DOWN : (note("slow"), LATE);
  if (trouble) fs.rmSync(memory, { force: true });
  return answer.error === undefined ? answer : { evidenceFailed: "down" };
}

const linkOf = ({ ours }: HookHome): AdapterLink =>
  JSON.parse(fs.readFileSync(join(ours, ADAPTER_LINK), "utf8")) as AdapterLink;

/** The rules know the usual place by themselves. */
export function movedCompanionFolder(home: HookHome): string | undefined {
  const folder = orUndefined(() => linkOf(home).folder);
  return folder === join(homedir(), USUAL_FOLDER) ? undefined : folder;
}

/** Gives the fields to send with the call. It never throws. */
export async function gather(home: HookHome, call: HookCall): Promise<Looked> {
  // It was connected without a companion, so its machine cannot be seen.
  if (!fs.existsSync(join(home.ours, ADAPTER_LINK))) return {};
  try {
    return await ask(linkOf(home), join(home.ours, HOOK_MEMORY), call);
  } catch {
    return DOWN;
  }
}
