import fs from "node:fs";
import { sep } from "node:path";

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function realPathOf(path: string): string | undefined {
  try {
    return fs.realpathSync(path);
  } catch {
    return undefined;
  }
}

/** Follows no link at the path, and waits on no pipe. Undefined for what is not a regular file within the limit. */
export function readRegularFile(path: string | Buffer, limitBytes: number): Buffer | undefined {
  const descriptor = fs.openSync(
    path,
    fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK,
  );
  try {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile() || stats.size > limitBytes) return undefined;
    const content = fs.readFileSync(descriptor);
    return content.length > limitBytes ? undefined : content;
  } finally {
    fs.closeSync(descriptor);
  }
}
