import fs from "node:fs";
import { join } from "node:path";
import { Bounds } from "./bounds";
import { takeLock } from "./flock";
import type { CompanionFolder } from "./folder";

/** Makes this process the OS user's only companion, until the descriptor is closed. Undefined if another is. */
export async function lockCompanion(folder: CompanionFolder, seconds: number): Promise<number | undefined> {
  const { path, owner } = folder;
  const descriptor = await takeLock(new Bounds(path), join(path, "lock"), { ...owner, mode: 0o600 }, seconds);
  if (descriptor === undefined || fs.fstatSync(descriptor).nlink > 0) return descriptor;
  // The last `disconnect` removed the file meanwhile, so this lock keeps nobody out.
  fs.closeSync(descriptor);
  return undefined;
}
