import { groupDigits } from "../text/words";
import type { Draft } from "./draft";
import { excerpt, invalid, Obstacle } from "./obstacle";
import { type FileChange, STAGED_LIMITS } from "./types";
import type { Claim, Write } from "./write";

const MAX_PATH = 1024;

export interface Applied {
  /** The profile after this write and all that it waits on. */
  draft: Draft;
  claims: Claim[];
  files: FileChange<Uint8Array>[];
}

/** A record that can be applied: now, or after its `parents`. */
export interface QueuedWrite extends Applied {
  id: string;
  /** Its place in the queue, the oldest being 0. */
  place: number;
  write: Write;
  parents: QueuedWrite[];
}

/** One record's fault, foreseen or not, must leave the others to load. */
export function attempt<Result>(act: () => Result): Result | Obstacle {
  try {
    return act();
  } catch (error) {
    if (error instanceof Obstacle) return error;
    return invalid(`The preview could not be worked out: ${excerpt(String(error), 300)}`);
  }
}

function checkLimits({ path, after }: FileChange<Uint8Array>): void {
  if (path.length > MAX_PATH)
    throw invalid(`A path is over the limit of ${groupDigits(MAX_PATH)} characters.`);
  if (after && after.length > STAGED_LIMITS.fileBytes) {
    throw new Obstacle("too_large", `${excerpt(path, 300)} would be over the limit of 1 MiB.`);
  }
}

export function tryWrite(write: Write, on: Draft): Applied | Obstacle {
  return attempt(() => {
    const draft = on.copy();
    const claims = write.apply(draft);
    const files = draft.changesSince(on);
    files.forEach(checkLimits);
    return { draft, claims, files };
  });
}

/** These steps and all that they wait on. */
export function lineageOf(steps: readonly QueuedWrite[]): Set<QueuedWrite> {
  const lineage = new Set(steps);
  for (const step of lineage) for (const parent of step.parents) lineage.add(parent);
  return lineage;
}
