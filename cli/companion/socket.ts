// The way to the companion: lines of JSON over its Unix socket. The hook's bundle loads this, so keep it light.
import { spawn } from "node:child_process";
import { statSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { jsonIfAny } from "@/lib/core/json/values";
import { SOCKET, START_SCRIPT } from "@/lib/host/companion/names";
import { openSocketFolder } from "../launcher/socket-folder.js";

/** Room for the largest call. */
const LONGEST_LINE = 2 ** 22;

/** Undefined if nothing listens. It does not wait for a companion that is busy. */
export async function reach(folder: string, name = SOCKET): Promise<Socket | undefined> {
  let short: ReturnType<typeof openSocketFolder> | undefined;
  try {
    const socket = connect(join((short = openSocketFolder(folder)).path, name));
    await new Promise((resolve, reject) => socket.on("connect", resolve).on("error", reject));
    return socket;
  } catch {
    return undefined;
  } finally {
    short?.close();
  }
}

export function send(socket: Socket, message: object): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

export function onMessage(socket: Socket, take: (message: unknown) => void): void {
  let rest = "";
  socket.setEncoding("utf8").on("data", (text: string) => {
    const lines = (rest + text).split("\n");
    rest = lines.pop()!;
    if (rest.length > LONGEST_LINE) socket.destroy();
    for (const line of lines) take(jsonIfAny(line));
  });
}

/** Asks once, and hangs up. Undefined if no answer came in time. */
export async function exchange<Answer>(
  socket: Socket,
  request: object,
  ms: number,
): Promise<Answer | undefined> {
  const timer = setTimeout(() => socket.destroy(), ms);
  try {
    return await new Promise((resolve) => {
      onMessage(socket, (answer) => resolve(answer as Answer));
      socket.on("close", () => resolve(undefined));
      send(socket, request);
    });
  } finally {
    clearTimeout(timer);
    socket.destroy();
  }
}

/** Runs the start script, and waits until the companion listens or has ended. `late` if it has done neither. */
export function start(folder: string, ms: number): Promise<"over" | "late"> {
  const { uid, gid } = statSync(folder);
  const child = spawn("/bin/sh", [join(folder, START_SCRIPT)], {
    // Root starts someone else's companion as them.
    ...(process.getuid?.() === 0 && uid !== 0 && { uid, gid }),
    cwd: "/",
    env: {} as NodeJS.ProcessEnv,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  return new Promise((resolve) => {
    const end = (how: "over" | "late"): void => {
      clearTimeout(timer);
      child.stdout?.destroy();
      child.unref();
      resolve(how);
    };
    const timer = setTimeout(end, ms, "late");
    for (const event of ["data", "end"]) child.stdout?.on(event, () => end("over"));
    child.on("error", () => end("over"));
  });
}
