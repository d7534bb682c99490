import fs from "node:fs";
import { codeOf } from "@/lib/core/errors";
import type { Answer } from "@/lib/core/evidence/topics";
import { LIMITS } from "@/lib/core/limits";
import { sha256 } from "@/lib/core/sha256";
import { withOpen } from "../files";

/** A shell refuses a file with a NUL in its first line, and takes any other for a script. */
const isBinary = (start: Buffer): boolean =>
  start.subarray(0, 80).toString("latin1").split("\n")[0]!.includes("\0");

export const tooLarge = { failed: `it is over ${LIMITS.scriptBytes / 1024} KiB` };

/** A file's text, with plain line ends. */
export function readScript(
  path: string,
  mostBytes: number = LIMITS.scriptBytes,
): "absent" | "binary" | { failed: string } | { bytes: Buffer; text: string } {
  try {
    // Opening a device can itself act on it.
    const stats = fs.statSync(path);
    if (stats.isDirectory() || path === "/dev/null") return "absent";
    if (!stats.isFile()) return { failed: "it is a pipe, a socket or a device" };
    return withOpen(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK, (descriptor) => {
      const start = Buffer.alloc(80);
      if (isBinary(start.subarray(0, fs.readSync(descriptor, start, 0, start.length, 0)))) return "binary";
      if (stats.size > mostBytes) return tooLarge;
      // No further than the size it states: a file under /proc states none, and may hold another process's secrets.
      const room = Buffer.alloc(stats.size);
      const bytes = room.subarray(0, fs.readSync(descriptor, room, 0, room.length, 0));
      return { bytes, text: new TextDecoder().decode(bytes).replaceAll("\r\n", "\n") };
    });
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return "absent";
    throw error;
  }
}

export function findFile(path: string): Answer<"file"> {
  const file = readScript(path);
  if (typeof file === "string") return { known: { is: file } };
  if ("failed" in file) return file;
  return { known: { is: "text", text: file.text, sha256: sha256(file.bytes) } };
}
