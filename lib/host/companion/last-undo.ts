// A file that an undo brought back has new times, and must not pass for a session's own work.
import { join } from "node:path";
import { entryAt, orUndefined, writeWhole } from "../files";
import type { CompanionFolder } from "./folder";
import { LAST_UNDO_FILE } from "./names";

export function noteUndo({ path, owner }: CompanionFolder): void {
  orUndefined(() => writeWhole(join(path, LAST_UNDO_FILE), "", { ...owner, mode: 0o600 }, false));
}

/** A session's start, or just after the last undo if that came later. */
export function sinceLastUndo({ path }: CompanionFolder, since: number): number {
  const undoneAt = entryAt(join(path, LAST_UNDO_FILE))?.mtimeMs;
  return undoneAt === undefined ? since : Math.max(since, Math.floor(undoneAt) + 1);
}
