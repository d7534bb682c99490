// The second half of a checkpoint: copies the files that changed, for as long as there is time and room.
import { codeOf } from "@/lib/core/errors";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { entryAt } from "../files";
import { dotGitOf } from "../git/parts";
import { attributesIfAny } from "../tree/attributes";
import { SMALL_BYTES } from "../tree/digest";
import { bytesOf, inRealFolder } from "../tree/raw-path";
import { Turns } from "../turns";
import { onDisk } from "../store/contents";
import type { Hold, SnapshotStore } from "../store/store";
import { type Entry, entryOf, isFolder, type Left, listingOf } from "./listing";
import { looksSame } from "./stamp";
import type { TreeSurvey, Unread } from "./survey-tree";

const ATTEMPTS = 3;
/** One workspace leaves the rest of the budget to the others, and to what its own calls change. */
const SHARE_OF_BUDGET = 0.5;

export interface Patience {
  /** Whether there is time to copy this many bytes more. */
  allows(bytes: number): boolean;
  takesBacklog: boolean;
}

/** After a call, what it did to the index and the branches is small, and can be told only from their content. */
const UNHURRIED: Patience = { allows: () => true, takesBacklog: false };
const isGitState = ({ folder }: Unread): boolean =>
  dotGitOf(folder) !== undefined && !/\/objects(?:\/|$)/.test(folder.slice(dotGitOf(folder)!.length));

const bytesToRead = ({ entries }: Unread): number =>
  entries.reduce((sum, { content, size }) => sum + (content ? 0 : onDisk(size)), 0);

/** Undefined once all of them are kept, as they were at one moment. */
async function keepTogether(
  { folder, entries }: Unread,
  store: SnapshotStore,
  hold: Hold,
  patience: Patience,
): Promise<Left | undefined> {
  const { contents } = store;
  const isSettled = (entry: Entry): boolean => {
    const stats = entry.content ? entryAt(bytesOf(`${folder}/${entry.name}`)) : undefined;
    return stats !== undefined && looksSame(entry, stats);
  };
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    for (const entry of entries.filter((each) => !isSettled(each))) {
      const file = bytesOf(`${folder}/${entry.name}`);
      if (attempt > 0 || entry.content) {
        const [lookedAt, stats] = [Date.now(), entryAt(file)];
        if (!stats?.isFile()) return "busy";
        Object.assign(entry, entryOf(entry.name, stats, lookedAt));
      }
      if (!store.fits(onDisk(entry.size))) return "room";
      const digest =
        entry.size <= SMALL_BYTES
          ? inRealFolder(folder, (named) => contents.keep(named(entry.name), entry.size))
          : await contents.keepInTurns(file, entry.size, () => patience.allows(0));
      if (!digest && !patience.allows(0)) return "pending";
      if (!digest) continue;
      hold.contents.add((entry.content = digest.content));
      entry.attributes = attributesIfAny(file);
    }
    if (entries.every(isSettled)) return undefined;
  }
  return "busy";
}

function whyFailed(error: unknown, { entries }: Unread): Left {
  if (codeOf(error) === "ENOENT") return entries.length === 1 ? "gone" : "busy";
  return /^E(?:NOSPC|DQUOT)$/.test(codeOf(error) ?? "") ? "room" : "unreadable";
}

/** What changed goes first, and the small before the large, so that the most is covered soonest. */
export async function keepFiles(
  survey: TreeSurvey,
  store: SnapshotStore,
  hold: Hold,
  patience: Patience,
): Promise<void> {
  const leave = ({ folder, entries }: Unread, why: Left): void => {
    for (const entry of entries) {
      Object.assign(entry, { content: "", left: why });
      survey.left.push({ path: `${folder}/${entry.name}`, why, isFolder: false });
    }
  };
  const share = store.budgetBytes * SHARE_OF_BUDGET - survey.keptBytes;
  let wanted = 0;
  const chosen = survey.unread
    .splice(0)
    .sort((first, second) => bytesToRead(first) - bytesToRead(second))
    .filter((unread) => {
      if (unread.entries.some(({ size }) => size > UNDO_LIMITS.checkpointFileBytes))
        return leave(unread, "large");
      if (wanted + bytesToRead(unread) > share) return leave(unread, "room");
      wanted += bytesToRead(unread);
      return true;
    })
    .sort((first, second) => Number(first.isBacklog) - Number(second.isBacklog));
  if (wanted > 0) store.makeRoom(wanted);

  const turns = new Turns();
  // Each is let go once it is done, since a first checkpoint has one for every file.
  chosen.reverse();
  while (chosen.length > 0) {
    const unread = chosen.pop()!;
    if (turns.isOver) await turns.rest();
    const { takesBacklog, allows } = !patience.takesBacklog && isGitState(unread) ? UNHURRIED : patience;
    const hasTime = (takesBacklog || !unread.isBacklog) && allows(bytesToRead(unread));
    const why = hasTime
      ? await keepTogether(unread, store, hold, { takesBacklog, allows }).catch((error) =>
          whyFailed(error, unread),
        )
      : "pending";
    if (why) leave(unread, why);
  }
}

/** Stores the listing of each folder that changed, innermost first. */
export async function keepListings(
  folder: Entry,
  store: SnapshotStore,
  hold: Hold,
  turns = new Turns(),
): Promise<void> {
  if (folder.content || !folder.below) return;
  for (const entry of folder.below)
    if (isFolder(entry) && !entry.content) await keepListings(entry, store, hold, turns);
  if (turns.isOver) await turns.rest();
  hold.contents.add((folder.content = store.keepRecord(listingOf(folder.below))));
}
