// What an action changed, and whether that is still how things are.
import { dirname } from "node:path";
import { z } from "zod";
import { isRealFolder } from "./raw-path";
import { isSame, LATER_SCALE, readTree, type State, stateSchema, Tally } from "./tree";

export const changeSchema = z.object({
  path: z.string().startsWith("/"),
  before: stateSchema.nullable(),
  after: stateSchema.nullable(),
  /** It may be someone else's. */
  needsTick: z.boolean().optional(),
  /** Of a repository's own state, which is taken back by its meaning and not by its bytes. */
  git: z.boolean().optional(),
  /** Of git's index, the only entries that are the action's. */
  only: z.array(z.string()).optional(),
});
export type Change = z.output<typeof changeSchema>;

export interface Conflict extends Change {
  /** `orphaned` when the folder that it belongs in is gone. */
  now: State | null | "orphaned";
}

/** A change that one rename or one chmod makes, with those below it that go along. */
export interface Group {
  top: Change;
  /** Outermost first, the top included. */
  all: Change[];
}

/** Only the mode or the time has changed. */
export function keepsContent({ before, after }: Change): boolean {
  return before?.kind === after?.kind && before?.content === after?.content;
}

export const changesTime = (change: Change): boolean =>
  keepsContent(change) && change.before?.mtimeMs !== change.after?.mtimeMs;

/** Git's index has other bytes, and stages the same. */
export const isRefresh = ({ only }: Change): boolean => only?.length === 0;

/** The change that takes this one back. */
export const reversed = (change: Change): Change => ({
  ...change,
  before: change.after,
  after: change.before,
});

/** Outermost first. */
export const inOrder = (changes: Change[]): Change[] =>
  changes.toSorted((first, second) => (first.path < second.path ? -1 : 1));

export function groupsOf(changes: Change[]): Group[] {
  const groups: Group[] = [];
  const carried = new Map<string, Group>();
  for (const change of changes) {
    const group = carried.get(dirname(change.path)) ?? { top: change, all: [] };
    if (group.all.push(change) === 1) groups.push(group);
    if (!keepsContent(change)) carried.set(change.path, group);
  }
  return groups;
}

type OnFile = Parameters<typeof readTree>[2];

/** How a group differs from one of its sides. A folder that is to be taken away must hold nothing new. */
export function conflictsIn(
  { top, all }: Group,
  side: "before" | "after",
  tally = new Tally(LATER_SCALE),
  onFile?: OnFile,
): Conflict[] {
  if (!isRealFolder(dirname(top.path))) return [{ ...top, now: "orphaned" }];
  if (keepsContent(top)) {
    const now =
      readTree([{ path: top.path, deep: false }], tally, undefined, () => false).get(top.path) ?? null;
    return now?.kind === top[side]?.kind && now?.mode === top[side]?.mode ? [] : [{ ...top, now }];
  }
  const deep = top[side]?.kind === "folder";
  const now = readTree([{ path: top.path, deep }], tally, onFile);
  const known = new Set(all.map(({ path }) => path));
  const added = [...now.keys()].filter((path) => !known.has(path)).sort();
  return [
    ...all.filter((change) => !isSame(now.get(change.path), change[side])),
    ...added.map((path) => ({ path, before: null, after: null })),
  ].map((change) => ({ ...change, now: now.get(change.path) ?? null }));
}
