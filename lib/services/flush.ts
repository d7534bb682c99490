// A new or renamed file survives a power cut only once its folder is flushed too.
import { closeSync, fsyncSync, openSync } from "node:fs";
import { open } from "node:fs/promises";
import { codeOf } from "@/lib/core/errors";

/** Some file systems cannot flush a folder, and a drop box may not be opened. PostgreSQL lets both pass too. */
function unlessUnsupported(error: unknown): void {
  if (!["EINVAL", "EBADF", "EACCES"].includes(codeOf(error) ?? "")) throw error;
}

/** Returns once the file or folder is on the disk. */
export async function flush(path: string): Promise<void> {
  await open(path)
    .then((file) => file.sync().finally(() => file.close()))
    .catch(unlessUnsupported);
}

export function flushSync(path: string): void {
  let descriptor: number | undefined;
  try {
    fsyncSync((descriptor = openSync(path, "r")));
  } catch (error) {
    unlessUnsupported(error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
