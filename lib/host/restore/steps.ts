// From what an action changed to what an undo must do now, given what others have done since.
import { dirname } from "node:path";
import { readAttributes } from "../tree/attributes";
import { type Change, keepsContent } from "../tree/changes";
import { bytesOf, isRealFolder, namesIn, statAt } from "../tree/raw-path";
import { LATER_SCALE, readTree, stateOf, Tally } from "../tree/tree";

const isFolder = (state: Change["after"]): boolean => state?.kind === "folder";

/** The folders that the action made and that now hold, at any depth, something that it did not. */
function foldersInUse(changes: Change[]): Set<string> {
  const made = new Set(changes.flatMap(({ path, before }) => (before ? [] : path)));
  const inUse = new Set<string>();
  for (const { path, before, after } of changes.toReversed()) {
    if (before || !isFolder(after) || !isRealFolder(path)) continue;
    for (const name of namesIn(bytesOf(path))) {
      if (made.has(`${path}/${name}`) && !inUse.has(`${path}/${name}`)) continue;
      inUse.add(path);
      break;
    }
  }
  return inUse;
}

/** Adds the hash that a read-back had no time or room to take. A file that has changed since gets none, and so is in conflict. */
function withHash(change: Change): Change {
  const { path, after } = change;
  if (after?.kind !== "file" || after.content || keepsContent(change)) return change;
  const now = readTree([{ path, deep: false }], new Tally(LATER_SCALE)).get(path);
  const stats = now && statAt(path);
  const isAsLeft = (["size", "mtimeMs", "ctimeMs"] as const).every((key) => stats?.[key] === after[key]);
  return isAsLeft ? { ...change, after: { ...after, content: now!.content } } : change;
}

/** Nothing if there is nothing left to take back. A change that is in conflict is passed on as it is. */
function stepFor(change: Change): Change | undefined {
  const { path, before, after } = change;
  const stats = isRealFolder(dirname(path)) ? statAt(path) : undefined;
  const now = stats && stateOf(stats);
  if (!after) return isFolder(before) && now?.kind === "folder" ? undefined : change;
  if (!before) return isFolder(after) && !now ? undefined : change;
  if (!keepsContent(change)) {
    if (before.kind !== after.kind || now?.kind !== after.kind) return change;
    if (before.mode !== after.mode) return change;
    const attributes = { ...before.attributes, ...readAttributes(bytesOf(path)) };
    return { path, before: { ...before, mode: now.mode, attributes }, after: { ...after, mode: now.mode } };
  }

  if (now?.kind !== after.kind) return undefined;
  const hasMode = before.mode !== after.mode && now.mode !== before.mode;
  const hasTime = before.mtimeMs !== after.mtimeMs && now.mtimeMs === after.mtimeMs;
  if (!hasMode && !hasTime) return undefined;
  return {
    path,
    before: {
      ...before,
      mode: hasMode ? before.mode : now.mode,
      mtimeMs: (hasTime ? before : after).mtimeMs,
    },
    after: { ...after, mode: hasMode ? after.mode : now.mode },
  };
}

/** Another kind of change by someone else neither stops the undo nor is taken back with it. */
export function stepsToUndo(changes: Change[]): Change[] {
  const inUse = foldersInUse(changes);
  return changes.flatMap((change) => (inUse.has(change.path) ? [] : (stepFor(withHash(change)) ?? [])));
}
