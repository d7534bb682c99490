// Which of the differences between two checkpoints one click takes back, and which need a tick.
import { dirname, join } from "node:path";
import { databaseOf } from "@/lib/core/risk/loss/file-names";
import { groupBy } from "@/lib/core/group";
import { dotGitOf, partOf, STASH } from "../git/parts";
import { isWithin } from "../paths";
import { type Change, isRefresh } from "../tree/changes";
import { statAt } from "../tree/raw-path";
import { beforeEnd, type Timing } from "../undo/attribution";
import { type Dated, diff, type Sides } from "./diff";
import type { GitReach } from "./git-claim";
import { wasCommittedTo, withGitState } from "./git-state";

export interface Compared extends Sides {
  /** A step whose targets are not known ran there. */
  isUnknown: boolean;
}

export interface Circumstances {
  timing: Timing;
  git: GitReach[];
  /** Another call was under way there. */
  isShared: boolean;
}

export interface Attributed {
  changes: Change[];
  /** Git's state, where the call and someone else may both have changed it. */
  doubtful: string[];
  /** What the call may have changed, and no copy was kept of. */
  unkept: string[];
}

type Share = "own" | "tick";
type Shares = Map<Dated, Share>;

/** Git makes and removes folders as its files need. Whatever stood in a file's way goes with it. */
function addFolders(shares: Shares, working: Dated[]): void {
  const byPath = new Map(working.map((change) => [change.path, change]));
  for (const [change, share] of [...shares]) {
    for (let above = byPath.get(dirname(change.path)); above; above = byPath.get(dirname(above.path)))
      if (above.before?.kind !== above.after?.kind && shares.get(above) !== "own") shares.set(above, share);
  }
  for (const change of working) {
    const above = byPath.get(dirname(change.path));
    const wentWithFolder = !change.after && above && above.after?.kind !== "folder" && shares.get(above);
    if (wentWithFolder && shares.get(change) !== "own") shares.set(change, wentWithFolder);
  }
}

function gitShares(working: Dated[], git: GitReach[], isInTime: (change: Dated) => boolean): Shares {
  const shares: Shares = new Map();
  for (const change of git.length > 0 ? working : []) {
    const found = git.map((reach) => reach.shareOf(change));
    const isWorthListing =
      found.includes("unexplained") && isInTime(change) && (!change.after || git.length > 1);
    if (found.includes("own") || found.includes("doubtful") || isWorthListing)
      shares.set(change, found.includes("own") && isInTime(change) ? "own" : "tick");
  }
  addFolders(shares, working);
  return shares;
}

/** What was in a folder cannot come back before the folder does. */
function followFolders(shares: Shares): void {
  const waiting = new Set<string>();
  for (const change of shares.keys()) {
    if (!change.after && waiting.has(dirname(change.path))) shares.set(change, "tick");
    const isGone = change.before?.kind === "folder" && change.after?.kind !== "folder";
    if (isGone && shares.get(change) === "tick") waiting.add(change.path);
  }
}

/** A database comes back whole or not at all, and with one click only if all of it was deleted. */
function keepDatabasesWhole(shares: Shares, unkept: string[]): void {
  const lost = new Set(unkept.map(databaseOf));
  const files = [...shares.keys()].filter(
    ({ before, after, git }) => !git && (before ?? after)?.kind === "file",
  );
  for (const [database, parts] of groupBy(files, ({ path }) => databaseOf(path))) {
    if (parts.every(({ path }) => path === database)) continue;
    const isGone = !statAt(database)?.isFile();
    const isOwn =
      parts.every((part) => shares.get(part) === "own") &&
      (isGone || parts.some(({ path }) => path === database));
    for (const part of parts) {
      if (lost.has(database)) shares.delete(part);
      else if (!isOwn) shares.set(part, "tick");
    }
  }
}

/** A new stash may hold the only copy of a file, so it goes only if one click brings back all that was stashed. */
function keepNewStash(shares: Shares, changes: Dated[], unkept: string[], git: GitReach[]): void {
  const isNewStash = ({ path, before, after }: Change): boolean =>
    partOf(path)?.kind === "log" && partOf(path)?.name === STASH && (after?.size ?? 0) > (before?.size ?? 0);
  const isLeft = (change: Dated): boolean =>
    !change.git &&
    change.before !== null &&
    change.before.kind !== "folder" &&
    shares.get(change) !== "own" &&
    git.some((reach) => reach.reaches(change.path, false));
  if (!changes.some(isNewStash) || (unkept.length === 0 && !changes.some(isLeft))) return;
  for (const [change, share] of shares)
    if (share === "own" && change.git && partOf(change.path)?.name === STASH) shares.delete(change);
}

export function attributeCheckpoints(
  compared: Compared[],
  { timing, git, isShared }: Circumstances,
): Attributed {
  const isBeforeEnd = beforeEnd(timing);
  const isInTime = ({ latestAt }: Dated): boolean => isBeforeEnd(latestAt);
  const isOwnDeletion = (change: Dated): boolean => !change.after && !isShared && isInTime(change);
  const shares: Shares = new Map();
  const [doubtful, unkept]: [string[], string[]] = [[], []];
  const found = compared.map((sides) => {
    const differences = diff(sides);
    return { sides, unkept: differences.unkept, changes: withGitState(sides, differences.changes) };
  });

  for (const { sides, changes, unkept: paths } of found) {
    const working = changes.filter((change) => !change.git);
    const known = gitShares(working, git, isInTime);
    for (const change of working) {
      const share =
        known.get(change) === "own" || !sides.isUnknown
          ? known.get(change)
          : isOwnDeletion(change)
            ? "own"
            : "tick";
      if (share) shares.set(change, share);
    }
    const isReached = (path: string): boolean =>
      dotGitOf(path)
        ? sides.isUnknown && !statAt(dotGitOf(path)!)
        : sides.isUnknown || git.some((reach) => reach.reaches(path, false) || reach.reaches(path, true));
    for (const path of paths) if (isReached(path)) unkept.push(path);
  }
  followFolders(shares);
  keepDatabasesWhole(shares, unkept);

  const own = new Set([...shares].flatMap(([{ path }, share]) => (share === "own" ? path : [])));
  for (const { sides, changes } of found) {
    const state = changes.filter((change) => change.git);
    const hasCommit = ({ repository }: GitReach): boolean => {
      const log = join(repository.git.path, "logs/HEAD");
      return isWithin(log, sides.folder) && wasCommittedTo(sides, log);
    };
    const rest = state.filter((change) => {
      const reach = git.find((each) => each.claimsState(change));
      if (isRefresh(change)) return void (reach && own.size > 0 && shares.set(change, "own"));
      if (!reach) return true;
      const isCertain = isInTime(change) && !hasCommit(reach);
      if (partOf(change.path)?.kind === "index" && !isCertain) {
        // Someone may have staged more, or only run `git status`.
        const { repository } = reach;
        change.only = [...own]
          .filter((path) => isWithin(path, repository.root))
          .map((path) => repository.nameOf(path));
      }
      if (isCertain || change.only?.length) return void shares.set(change, "own");
      if (!sides.isUnknown && partOf(change.path)) doubtful.push(change.path);
      return delete change.only;
    });
    for (const inOne of sides.isUnknown ? groupBy(rest, ({ path }) => dotGitOf(path)!).values() : []) {
      const share = inOne.every(isOwnDeletion) ? "own" : "tick";
      for (const change of inOne) shares.set(change, share);
    }
  }
  keepNewStash(
    shares,
    found.flatMap(({ changes }) => changes),
    unkept,
    git,
  );
  const changes = [...shares].map(([{ latestAt: _latestAt, ...change }, share]) =>
    share === "tick" ? { ...change, needsTick: true } : change,
  );
  return { changes, doubtful, unkept };
}
