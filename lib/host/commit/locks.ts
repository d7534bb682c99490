import fs from "node:fs";
import { dirname } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import type { Bounds } from "../companion/bounds";
import { takeLock } from "../companion/flock";
import { entryAt } from "../files";
import type { HermesHome } from "../hermes/home";
import { makeFolder } from "./make-folder";

const LOCK_SECONDS = 10;

/** Does the work while holding these lock files of Hermes's. */
export async function withLocks<T>(
  bounds: Bounds,
  profile: HermesHome,
  locks: string[],
  work: () => T | Promise<T>,
  seconds = LOCK_SECONDS,
): Promise<T> {
  const held: number[] = [];
  try {
    for (const lock of locks.toSorted()) {
      if (!entryAt(dirname(lock))) makeFolder(bounds, profile, dirname(lock));
      const descriptor = await takeLock(bounds, lock, { ...profile.owner, mode: 0o644 }, seconds);
      if (descriptor === undefined) {
        throw new Refusal("conflict", `Another process held ${lock} for over ${seconds} seconds.`);
      }
      held.push(descriptor);
    }
    return await work();
  } finally {
    for (const descriptor of held) fs.closeSync(descriptor);
  }
}
