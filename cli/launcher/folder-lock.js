// Plain JavaScript, because the build uses it before anything is installed.
import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isListening, openSocketFolder } from "./socket-folder.js";

const ATTEMPTS = 5;
const CLAIM_NAME = /^[0-9a-f]{12}$/;

/**
 * A claim is a listening socket, which the kernel closes however its process ends. Each process makes its own
 * before it looks for others, so of two that race, at least one sees the other and backs off.
 * @param {string} folder
 */
async function claim(folder) {
  const mine = randomBytes(6).toString("hex");
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(join(folder, mine)), "listening");
  let alone = true;
  for (const other of readdirSync(folder).filter((name) => name !== mine && CLAIM_NAME.test(name))) {
    if (await isListening(join(folder, other))) alone = false;
    else rmSync(join(folder, other), { force: true });
  }
  // A rival may have swept this claim away in the instant before it listened.
  if (alone && existsSync(join(folder, mine))) return server;
  server.close();
  return undefined;
}

/**
 * Takes the lock kept in `folder`. It ends with the process, even after kill -9, and needs no process ids.
 * @param {string} folder
 * @returns {Promise<(() => void) | undefined>} The way to release it, or undefined while another process has it.
 */
export async function tryLock(folder) {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const sockets = openSocketFolder(folder);
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const server = await claim(sockets.path);
    if (server) {
      return () => {
        server.close();
        sockets.close();
      };
    }
    await sleep(randomInt(5, 20 * attempt));
  }
  sockets.close();
  return undefined;
}
