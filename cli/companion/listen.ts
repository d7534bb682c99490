import { once } from "node:events";
import fs from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import type { z } from "zod";
import { Refusal } from "@/lib/core/refusal";
import type { CompanionFolder } from "@/lib/host/companion/folder";
import { openSocketFolder } from "../launcher/socket-folder.js";
import { causeOf } from "../terminal";
import { onMessage, send } from "./socket";

export interface Caller {
  say(message: object): void;
  /** Aborted when it hangs up. */
  gone: AbortSignal;
}

export function understood<Request>(schema: z.ZodType<Request>, message: unknown): Request {
  const { data: request } = schema.safeParse(message);
  if (!request) throw new Refusal("invalid", "The companion does not understand this request.");
  return request;
}

/** Call it with the lock held, since it takes the place of any earlier socket. Gives the way to close it. */
export async function listen(
  { path, owner }: CompanionFolder,
  name: string,
  answer: (message: unknown, caller: Caller) => Promise<object>,
): Promise<() => void> {
  const callers = new Set<Socket>();
  const server = createServer((socket) => {
    const gone = new AbortController();
    const say = (message: object): void => send(socket, message);
    callers.add(socket);
    socket.on("error", () => {}).on("close", () => (callers.delete(socket), gone.abort()));
    onMessage(socket, (message) => {
      answer(message, { say, gone: gone.signal }).then(say, (error: unknown) =>
        say({ error: causeOf(error) }),
      );
    });
  });
  const short = openSocketFolder(path);
  const file = join(path, name);
  fs.rmSync(file, { force: true });
  await once(server.listen(join(short.path, name)), "listening");
  fs.chmodSync(file, 0o600);
  if (process.getuid?.() === 0) fs.lchownSync(file, owner.uid, owner.gid);
  return () => {
    server.close();
    for (const socket of callers) socket.destroy();
    short.close();
  };
}
