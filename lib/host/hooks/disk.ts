import fs from "node:fs";
import { resolve } from "node:path";
import type { Disk } from "@/lib/core/agents/agent";
import { orUndefined, withOpen } from "../files";

/** Room for a transcript's last line, which holds a command's output. */
const TAIL_BYTES = 4 * 2 ** 20;

function readTail(descriptor: number): string {
  const { size } = fs.fstatSync(descriptor);
  const bytes = Buffer.alloc(Math.min(size, TAIL_BYTES));
  fs.readSync(descriptor, bytes, { position: size - bytes.length });
  return bytes.toString();
}

export const DISK: Disk = {
  exists: (folder, path) => fs.existsSync(resolve(folder ?? ".", path)),
  tail: (file) =>
    orUndefined(() => withOpen(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK, readTail)) ?? "",
};
