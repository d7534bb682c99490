// A file's hash, without holding a large file in memory.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { sha256 } from "@/lib/core/sha256";
import { AS_IT_IS, readRegularFile, withOpen } from "../files";

/** A file up to this size is read whole. */
export const SMALL_BYTES = 4 * 2 ** 20;
export const CHUNK_BYTES = 2 ** 20;

export interface Digest {
  content: string;
  size: number;
  /** Of a small file. */
  bytes?: Buffer;
}

/** Each is good only until the next. */
export function* chunksOf(descriptor: number): Generator<Buffer> {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let read; (read = fs.readSync(descriptor, chunk)) > 0;) yield chunk.subarray(0, read);
}

/** Undefined for what is no longer a regular file of at most that size. */
export function digestOf(path: string | Buffer, mostBytes: number): Digest | undefined {
  if (mostBytes <= SMALL_BYTES) {
    const bytes = readRegularFile(path, mostBytes);
    return bytes && { content: sha256(bytes), size: bytes.length, bytes };
  }
  return withOpen(path, AS_IT_IS, (descriptor) => {
    if (!fs.fstatSync(descriptor).isFile()) return undefined;
    const hash = createHash("sha256");
    let size = 0;
    for (const chunk of chunksOf(descriptor)) {
      if ((size += chunk.length) > mostBytes) return undefined;
      hash.update(chunk);
    }
    return { content: hash.digest("hex"), size };
  });
}
