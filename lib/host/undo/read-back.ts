// Finds what a call changed, once it has ended, and keeps that in place of its snapshot.
import type { Attributed } from "../checkpoints/attribute";
import { namePaths } from "../checkpoints/locate";
import { orUndefined } from "../files";
import { claimsOf, usable } from "../store/manifest";
import { type Change, inOrder } from "../tree/changes";
import { SMALL_BYTES } from "../tree/digest";
import { isSame, LATER_SCALE, readTree, type State, Tally } from "../tree/tree";
import { attribute, duringCall, endOf } from "./attribution";
import { needsContent } from "./claims";
import type { LostWork } from "./lost-work";
import { noteRun, overtakeInTurn, runOf } from "./overlap";
import { isPredicted, matchPrediction } from "./predictions";
import type { Origins } from "./secret-copies";
import { textNoter } from "./show";
import type { Snapshots } from "./snapshots";

export interface ReadBack {
  changes: Change[];
  leftAlone?: string;
  lostWork?: LostWork;
}

interface Outcome {
  /** The call's end, if its adapter told it. */
  endedAt?: number;
  fromCheckpoints?: Attributed & Pick<Origins, "credentialFiles">;
  findLost?(changes: Change[]): LostWork | undefined;
}

function whyLeft(doubtful: string[], unkept: string[]): string | undefined {
  const sentences = [
    doubtful.length > 0 && `An undo leaves ${namePaths(doubtful)}, which someone else may have changed too.`,
    unkept.length > 0 && `An undo leaves ${namePaths(unkept)}, of which no copy was kept.`,
  ];
  return sentences.filter(Boolean).join(" ") || undefined;
}

/** Where both saw a change, the snapshot knows better whose it is. */
function together(named: Omit<Attributed, "unkept">, found: Attributed | undefined): ReadBack {
  const byPath = new Map(
    [...(found?.changes ?? []), ...named.changes].map((change) => [change.path, change]),
  );
  const isLeft = (path: string): boolean => !byPath.has(path);
  const doubtful = [...named.doubtful, ...(found?.doubtful ?? [])].filter(isLeft);
  return {
    changes: inOrder([...byPath.values()]),
    leftAlone: whyLeft(doubtful, found?.unkept.filter(isLeft) ?? []),
  };
}

/** Asked again, it gives what it found the first time. */
export function readBack(
  snapshots: Snapshots,
  id: string,
  profile: string,
  keepSeconds: number,
  { endedAt, fromCheckpoints, findLost }: Outcome = {},
): ReadBack {
  const { store } = snapshots;
  const stored = store.read(id);
  const timing = stored && snapshots.timingOf(id, stored, endedAt);
  snapshots.forget(id);
  if (stored?.overtakenBy) overtakeInTurn(store, stored.overtakenBy, endedAt);
  if (stored && !stored.readAt) noteRun(store, runOf(stored), endOf(timing!.takenAt, endedAt), id);
  const manifest = usable(stored, profile);
  if (manifest.changes)
    return { changes: manifest.changes, leftAlone: manifest.leftAlone, lostWork: manifest.lostWork };
  const { roots, wrote } = manifest;
  const [before, claims] = [new Map(manifest.before), claimsOf(manifest)];
  const noteText = textNoter((path, state) => !isSame(state, before.get(path)));
  const isRead = (path: string): boolean => needsContent(claims, path, before.get(path));
  const matches = new Map<string, ReturnType<typeof matchPrediction>>();
  const onFile = (path: string, state: State, bytes: Buffer | undefined): void => {
    const was = before.get(path);
    if (claims.at(path, was).some(({ isSecret }) => isSecret)) state.isSecret = true;
    else noteText(path, state, bytes);
    const own = claims.at(path, was).filter(isPredicted);
    if (own.length === 0 || was?.content === state.content) return;
    const found = was?.kind !== "file" ? null : was.size > SMALL_BYTES ? undefined : store.contentOf(id, was);
    matches.set(path, matchPrediction(own, profile, path, found, bytes));
  };
  const after = readTree(roots, new Tally(LATER_SCALE), onFile, isRead);
  // The companion checks its own writes by their content.
  const isInTime = wrote ? () => true : duringCall(timing!);
  const isBelieved = (path: string, state: State): boolean =>
    matches.get(path) === "same" || (matches.get(path) !== "other" && isInTime(state));
  const found = together(attribute(before, after, claims, isBelieved), fromCheckpoints);
  snapshots.secretCopies.mark(found.changes, {
    credentialFiles: () => fromCheckpoints?.credentialFiles() ?? [],
    isNamed: (path) =>
      wrote || matches.has(path) || claims.at(path, before.get(path)).some(({ leaves }) => leaves),
  });
  found.lostWork = orUndefined(() => findLost?.(found.changes));
  const spent = { before: undefined, claims: undefined, checkpoints: undefined, git: undefined };
  store.save(id, {
    ...manifest,
    ...spent,
    ...found,
    readAt: Date.now(),
    keepUntil: Date.now() + keepSeconds * 1000,
  });
  return found;
}
