// Which of the differences between a snapshot and its read-back are the action's own.
import { dirname } from "node:path";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import type { Change } from "../tree/changes";
import { can, type Claim, type Claims, fingerprintOf } from "./claims";
import { isSame, type State, type Tree } from "../tree/tree";

const MARGIN_MS = UNDO_LIMITS.marginSeconds * 1000;

/** All by this machine's clock, which also dates its files. */
export interface Timing {
  takenAt: number;
  /** As the adapter tells it. */
  endedAt?: number;
  /** Whether the console could be reached ever since the snapshot, so that no outcome had to wait. */
  wasConnected: boolean;
}

/** An end that does not lie between the snapshot and now came from another clock. */
export function endOf(takenAt: number, endedAt: number | undefined): number | undefined {
  return endedAt !== undefined && takenAt <= endedAt && endedAt <= Date.now() ? endedAt : undefined;
}

/** Whether a time lies within the call's run. Without its end, only the first seconds are sure to. */
export function beforeEnd({ takenAt, endedAt, wasConnected }: Timing): (time: number) => boolean {
  const end = endOf(takenAt, endedAt) ?? (wasConnected ? takenAt + MARGIN_MS : 0);
  return (time) => Math.floor(time) <= end;
}

/**
 * Whether a file's last change dates from the call. One from the middle of a long call, as when tests run after an
 * edit, is as likely a person's.
 */
export function duringCall({ takenAt, endedAt, wasConnected }: Timing): (state: State) => boolean {
  const end = endOf(takenAt, endedAt);
  return ({ ctimeMs = Infinity }) => {
    const [changedAt, isAtStart] = [Math.floor(ctimeMs), Math.abs(ctimeMs - takenAt) <= MARGIN_MS];
    if (end === undefined) return wasConnected && isAtStart;
    return changedAt <= end && (isAtStart || changedAt >= end - MARGIN_MS);
  };
}

type Share = { before: State | null } | "theirs" | "doubtful";

function modeShare(
  claims: Claim[],
  before: State,
  after: State,
  isBelieved: boolean,
): Exclude<Share, object> | "own" {
  const setters = claims.filter((claim) => can([claim], "mode"));
  if (setters.some(({ sets }) => sets === undefined)) return isBelieved ? "own" : "doubtful";
  const changed = before.mode ^ after.mode;
  const explained = setters.reduce(
    (bits, { sets = 0, clears = 0 }) => bits | (changed & ((after.mode & sets) | (before.mode & clears))),
    0,
  );
  return explained === 0 ? "theirs" : explained === changed ? "own" : "doubtful";
}

/** The action's part in one difference, as the state that taking it back would leave. */
function shareOf(
  claims: Claim[],
  before: State | undefined,
  after: State | undefined,
  isBelieved: boolean,
): Share {
  if (!after) return before && can(claims, "delete") ? { before } : "theirs";
  const isWritten = claims.some(
    (claim) =>
      can([claim], "create", "content") && (claim.leaves?.includes(fingerprintOf(after)) ?? isBelieved),
  );
  if (!before) return !can(claims, "create") ? "theirs" : isWritten ? { before: null } : "doubtful";

  const isRemade = can(claims, "delete") && can(claims, "create") && isWritten;
  const isOtherContent = fingerprintOf(before) !== fingerprintOf(after);
  const mode = isRemade ? "own" : modeShare(claims, before, after, isBelieved);
  if (isOtherContent && isWritten && (isRemade || can(claims, "content"))) {
    const keepsMode = mode !== "own" && before.kind === after.kind;
    return { before: keepsMode ? { ...before, mode: after.mode } : before };
  }
  if (isOtherContent && can(claims, "delete", "content")) return "doubtful";
  if (before.kind !== after.kind) return "theirs";

  const isTouched = can(claims, "times") && !isOtherContent && isBelieved && before.mtimeMs !== after.mtimeMs;
  const hasMode = before.mode !== after.mode;
  if (hasMode && mode === "doubtful") return mode;
  if (!isTouched && !(hasMode && mode === "own")) return "theirs";
  return {
    before: {
      ...after,
      ...(mode === "own" && { mode: before.mode }),
      ...(isTouched && { mtimeMs: before.mtimeMs }),
    },
  };
}

export interface Attributed {
  /** Outermost first. */
  changes: Change[];
  /** Paths that the call could change, and that are not as it would have left them. An undo leaves them. */
  doubtful: string[];
}

/**
 * `isBelieved` judges a state that no claim names outright, by its content or by its time.
 * What cannot be made again, such as a socket, is left out.
 */
export function attribute(
  before: Tree,
  after: Tree,
  claims: Claims,
  isBelieved: (path: string, state: State) => boolean,
): Attributed {
  const own = new Map<string, Change>();
  const doubtful: string[] = [];
  for (const path of [...new Set([...before.keys(), ...after.keys()])].sort()) {
    const [was, is] = [before.get(path), after.get(path)];
    if (was?.kind === "special" || (isSame(was, is) && was?.mtimeMs === is?.mtimeMs)) continue;
    const folder = dirname(path);
    const wentWithFolder = before.has(folder) && after.get(folder)?.kind !== "folder" && !own.has(folder);
    if (wentWithFolder && !is) continue;
    const share = shareOf(claims.at(path, was), was, is, is !== undefined && isBelieved(path, is));
    if (share === "doubtful") doubtful.push(path);
    else if (share !== "theirs") own.set(path, { path, ...share, after: is ?? null });
  }
  // What a doubtful file held is not put back, so a copy of that must stay.
  const unrestored = new Set(
    doubtful.flatMap((path) => (before.get(path)?.size ? before.get(path)!.content : [])),
  );
  const changes = [...own.values()].filter(
    (change) => change.before || !unrestored.has(change.after!.content),
  );
  return { changes, doubtful };
}
