// Tells the companion which folder a call runs in, and starts it if it is not there. It never stops a call.
import fs from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import type { HookCall } from "@/lib/core/agents/agent";
import { textIn } from "@/lib/core/json/values";
import { ADAPTER_LINK, type AdapterLink, HOOK_MEMORY, SOCKET } from "@/lib/host/companion/names";
import { orUndefined } from "@/lib/host/files";
import type { HookHome } from "@/lib/host/hooks/home";
import { exchange, reach, send, start } from "../companion/socket";

const WAIT_MS = 5000;
const REMEMBERED_MS = 60_000;
const CHANGES_FILES = ["terminal", "write_file", "patch"];

type Notes = Record<string, { at: number; isDown: boolean }>;

/** Each event is a new process, so what was found out in the last minute is kept in a file. */
class Memory {
  readonly notes: Notes;

  constructor(private readonly file: string) {
    const read = (): [string, Notes[string]][] =>
      Object.entries(JSON.parse(fs.readFileSync(file, "utf8")) as Notes).filter(
        ([, { at }]) => Math.abs(Date.now() - at) < REMEMBERED_MS,
      );
    this.notes = Object.fromEntries(orUndefined(read) ?? []);
  }

  note(key: string, isDown: boolean): boolean {
    this.notes[key] = { at: Date.now(), isDown };
    orUndefined(() => fs.writeFileSync(this.file, JSON.stringify(this.notes), { mode: 0o600 }));
    return isDown;
  }
}

function folderOf({ tool, args, cwd, backend }: HookCall): string | undefined {
  const workdir = tool === "terminal" ? textIn(args.workdir) : undefined;
  if (backend || ![workdir, cwd].some((path) => path && isAbsolute(path))) return undefined;
  return resolve(cwd ?? "/", workdir ?? ".");
}

async function tell({ folder, agent }: AdapterLink, memory: Memory, call: HookCall): Promise<boolean> {
  const waits = CHANGES_FILES.includes(call.tool);
  const deadline = Date.now() + WAIT_MS;
  let socket = await reach(folder);
  if (!socket) {
    if (memory.notes.failed || !fs.existsSync(folder)) return true;
    if (!waits) {
      if (memory.notes.started) return false;
      void start(folder, 0);
      return memory.note("started", false);
    }
    const how = await start(folder, WAIT_MS);
    socket = await reach(folder);
    // One that is only slow may still be in time for the snapshot.
    if (!socket) return memory.note("failed", true) && how === "over";
  }
  const request = { op: "announce", agent, cwd: folderOf(call) };
  // A new companion makes a new socket, and the console may not know of that one yet.
  const key = `${fs.statSync(join(folder, SOCKET)).ctimeMs} ${request.cwd}`;
  const known = memory.notes[key];
  if (known || !waits) {
    if (!known) send(socket, request);
    socket.end().unref();
    return known?.isDown ?? false;
  }
  // One that is only busy will read this before it takes the snapshot.
  const answer = await exchange<{ isDown?: boolean }>(socket, request, Math.max(deadline - Date.now(), 1000));
  return memory.note(key, answer?.isDown === true);
}

/** True if the companion is known not to run for this agent. */
export async function announce({ ours }: HookHome, call: HookCall): Promise<boolean> {
  try {
    const link = JSON.parse(fs.readFileSync(join(ours, ADAPTER_LINK), "utf8")) as AdapterLink;
    return await tell(link, new Memory(join(ours, HOOK_MEMORY)), call);
  } catch {
    // It was connected without a companion, which the console knows.
    return false;
  }
}
