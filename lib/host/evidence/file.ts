import fs from "node:fs";
import { codeOf } from "@/lib/core/errors";
import type { Answer } from "@/lib/core/evidence/topics";
import { LIMITS } from "@/lib/core/limits";
import { sha256 } from "@/lib/core/sha256";
import { withOpen } from "../files";

/** A shell refuses a file with a NUL in its first line, and takes any other for a script. */
const isBinary = (start: Buffer): boolean =>
  start.subarray(0, 80).toString("latin1").split("\n")[0]!.includes("\0");

export function findFile(path: string): Answer<"file"> {
  try {
    // Opening a device can itself act on it.
    const stats = fs.statSync(path);
    if (stats.isDirectory()) return { known: { is: "absent" } };
    if (!stats.isFile()) return { failed: "it is a pipe, a socket or a device" };
    return withOpen(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK, (descriptor) => {
      const start = Buffer.alloc(80);
      if (isBinary(start.subarray(0, fs.readSync(descriptor, start, 0, start.length, 0))))
        return { known: { is: "binary" } };
      if (stats.size > LIMITS.scriptBytes) return { failed: `it is over ${LIMITS.scriptBytes / 1024} KiB` };
      const bytes = fs.readFileSync(descriptor);
      return { known: { is: "text", text: new TextDecoder().decode(bytes), sha256: sha256(bytes) } };
    });
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return { known: { is: "absent" } };
    throw error;
  }
}
