import fs from "node:fs";
import { codeOf } from "@/lib/core/errors";
import type { Answer } from "@/lib/core/evidence/topics";
import { LIMITS } from "@/lib/core/limits";
import { sha256 } from "@/lib/core/sha256";
import { withOpen } from "../files";
import { holdsSecrets, withoutValues } from "./secrets-file";
import { GENERATED_NAME, isGeneratedMakefile, isStockScript, spelledOutCommands } from "./stock-file";

const LARGEST_GENERATED = 4 * 1024 * 1024;

/** A shell refuses a file with a NUL in its first line, and takes any other for a script. */
const isBinary = (start: Buffer): boolean =>
  start.subarray(0, 80).toString("latin1").split("\n")[0]!.includes("\0");

/** Node and some shells run such a file with a NUL in it, and Windows saves scripts as UTF-16. */
const SCRIPT_ENDING = /\.(?:(?:ba|z)?sh|[cm]?[jt]s|py|rb|pl|php|sql|ps1)$/i;

const tooLarge = { failed: `it is over ${LIMITS.scriptBytes / 1024} KiB` };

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

function reducedTo(text: string | undefined, reduced: "secrets" | "generated"): Answer<"file"> {
  if (text === undefined) return { failed: "it has too many commands to pick out" };
  return { known: { is: "text", text, sha256: sha256(text), reduced } };
}

export function findFile(path: string): Answer<"file"> {
  const file = readScript(path, GENERATED_NAME.test(path) ? LARGEST_GENERATED : LIMITS.scriptBytes);
  if (file === "binary" && SCRIPT_ENDING.test(path)) return { failed: "it is not plain text" };
  if (typeof file === "string") return { known: { is: file } };
  if ("failed" in file) return file;
  const { text, bytes } = file;
  const names = [path, fs.realpathSync(path)];
  if (names.some((name) => holdsSecrets(name, text)))
    return reducedTo(withoutValues(names[1]!, text), "secrets");
  if (isGeneratedMakefile(path, text)) return reducedTo("", "generated");
  if (isStockScript(path, text)) return reducedTo(spelledOutCommands(text), "generated");
  return bytes.length > LIMITS.scriptBytes
    ? tooLarge
    : { known: { is: "text", text, sha256: sha256(bytes) } };
}
