// Which of an action's differences an undo takes back. All of this goes by the names as they are shown.
import { countOf } from "../text/words";
import type { Difference, Differences, Ticked } from "./types";

export function ticksAnything(ticked: Ticked | undefined): ticked is Ticked {
  return ticked !== undefined && ticked.length > 0;
}

/** A folder stands for all that is in it. */
export function isTicked(name: string, ticked: Ticked): boolean {
  return (
    ticked === "all" || ticked.some((tick) => name === tick || name.startsWith(tick.replace(/\/?$/, "/")))
  );
}

export function allTicks(ticks: Ticked[]): Ticked {
  return ticks.includes("all") ? "all" : (ticks as string[][]).flat();
}

export function isFile({ before, after, isGit }: Difference): boolean {
  return !isGit && [before, after].some((side) => side && !side.summary.startsWith("Folder"));
}

/** The listed differences that stay after an undo with these ticks. */
export function staying({ items }: Differences, ticked: Ticked = []): Difference[] {
  return items.filter(({ name, needsTick }) => needsTick && !isTicked(name, ticked));
}

/** Files that need a tick, beyond those that are listed. */
export function unlistedByTick(differences: Differences): number {
  return Math.max(0, (differences.files?.needTick ?? 0) - staying(differences).filter(isFile).length);
}

export function countByTick(differences: Differences): number {
  return staying(differences).length + unlistedByTick(differences);
}

export function isOnlyByTick({ items, files }: Differences): boolean {
  const byClick = files ? files.added + files.changed + files.deleted - files.needTick : 0;
  return byClick <= 0 && items.every(({ needsTick }) => needsTick);
}

/** One undo: what those before it took back, its own ticks, and what it says that it put back. */
interface Undone {
  earlier: Ticked;
  ticked: Ticked;
  putBack: Differences;
}

/** What an undo took back of `count` changes that needed a tick, and how many of them stay. */
export function accountFor(
  all: Differences,
  count: number,
  { earlier, ticked, putBack }: Undone,
): { taken: Ticked; stayed: number } {
  if (ticked === "all") return { taken: ticked, stayed: 0 };
  if (ticked.length === 0) return { taken: ticked, stayed: count };
  const listed = staying(all, earlier);
  // A database comes with its side files.
  const along = staying(putBack, ticked);
  const files = [...ticked, ...along.filter(isFile).map(({ name }) => name)];
  const listedFiles = listed.filter((item) => isFile(item) && isTicked(item.name, files)).length;
  const unlisted = Math.max(
    0,
    count - listed.length - Math.max(0, (putBack.files?.needTick ?? 0) - listedFiles),
  );
  // So does a new folder, once nothing stays in it.
  const left = listed.filter((item) => isFile(item) && !isTicked(item.name, files));
  const isEmptied = ({ name }: Difference): boolean =>
    unlisted === 0 && !left.some((file) => isTicked(file.name, [name]));
  const taken = [
    ...files,
    ...along.filter((item) => !isFile(item) && isEmptied(item)).map(({ name }) => name),
  ];
  return { taken, stayed: listed.filter(({ name }) => !isTicked(name, taken)).length + unlisted };
}

export function describeStaying(count: number): string {
  return `${countOf(count, "change")} that ${count === 1 ? "was not ticked stays" : "were not ticked stay"}.`;
}
