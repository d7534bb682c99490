import { closeSync, openSync, readSync } from "node:fs";
import { codeOf } from "@/lib/core/errors";
import { LIMITS } from "@/lib/core/limits";
import { Refusal } from "@/lib/core/refusal";
import { decodeTextFile } from "@/lib/core/text/decode";
import { causeOf } from "./terminal";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "this user may not read it",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text",
};

/** Stops at the limit whatever the path is, since a pipe has no size to ask for. */
function readBounded(path: string): Buffer {
  const bytes = Buffer.alloc(LIMITS.requestBytes + 1);
  const file = openSync(path, "r");
  try {
    for (let length = 0; length < bytes.length;) {
      const read = readSync(file, bytes, length, bytes.length - length, null);
      if (read === 0) return bytes.subarray(0, length);
      length += read;
    }
  } finally {
    closeSync(file);
  }
  throw new Error(`it is over the limit of ${LIMITS.requestBytes / 1024 / 1024} MiB`);
}

export function readTextFile(path: string, what: string): string {
  try {
    return decodeTextFile(readBounded(path));
  } catch (error) {
    throw new Refusal(
      "invalid",
      `Cannot read ${what} ${path}: ${CAUSES[codeOf(error) ?? ""] ?? causeOf(error)}.`,
    );
  }
}
