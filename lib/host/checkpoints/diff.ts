// What differs between two checkpoints of one workspace.
import { dirname } from "node:path";
import { dotGitOf } from "../git/parts";
import type { Change } from "../tree/changes";
import { statAt } from "../tree/raw-path";
import { isSame } from "../tree/tree";
import type { Contents } from "../store/contents";
import { entriesIn, type Entry, isFile, isFolder, stateOfEntry } from "./listing";
import { looksSame } from "./stamp";

export interface Sides {
  contents: Contents;
  folder: string;
  before: Entry;
  /** Undefined if the workspace itself was deleted. */
  after: Entry | undefined;
}

export interface Dated extends Change {
  /** It happened no later than this. A deletion is dated by the nearest folder that is still there. */
  latestAt: number;
}

export interface Diff {
  /** Outermost first. */
  changes: Dated[];
  /** Paths that changed, and of which a side was not kept. */
  unkept: string[];
}

const isThere = (entry: Entry): boolean => entry.left !== "gone";

/** An undo needs only what was there. What came in its place is then known by its size and times. */
function lacksOnlyLater(path: string, was: Entry | undefined, is: Entry | undefined): boolean {
  if (!is || !isFile(is) || !["pending", "room", "large"].includes(is.left ?? "") || dotGitOf(path))
    return false;
  return was !== undefined && isFile(was) && !was.left && !looksSame(was, is);
}

export function diff({ contents, folder, before, after }: Sides): Diff {
  const found: Diff = { changes: [], unkept: [] };

  function inside(path: string, was: Entry | undefined, is: Entry | undefined, latestAt: number): void {
    if (was && is && was.content === is.content) return;
    const earlier = new Map(
      entriesIn(contents, was)
        .filter(isThere)
        .map((entry) => [entry.name, entry]),
    );
    for (const entry of entriesIn(contents, is).filter(isThere)) {
      compare(`${path}/${entry.name}`, earlier.get(entry.name), entry, latestAt);
      earlier.delete(entry.name);
    }
    for (const [name, entry] of earlier) compare(`${path}/${name}`, entry, undefined, latestAt);
  }

  function compare(path: string, was: Entry | undefined, is: Entry | undefined, deletedAt: number): void {
    if ((was?.left || is?.left) && !lacksOnlyLater(path, was, is)) {
      const isAsItWas = was && is && ((isFolder(was) && isFolder(is)) || looksSame(was, is));
      const isNobodysWork = is?.left === "guarded" || (is?.left === "rebuildable" && !was);
      if (!isAsItWas && !isNobodysWork) found.unkept.push(path);
      return;
    }
    const [earlier, later] = [was ? stateOfEntry(was) : null, is ? stateOfEntry(is) : null];
    if (earlier?.kind === "special" || (later?.kind === "special" && !earlier)) return;
    const latestAt = is?.ctimeMs ?? deletedAt;
    if (!isSame(earlier, later)) found.changes.push({ path, before: earlier, after: later, latestAt });
    if (isFolder(was) || isFolder(is))
      inside(path, isFolder(was) ? was : undefined, isFolder(is) ? is : undefined, latestAt);
  }

  if (after) inside(folder, before, after, after.ctimeMs);
  else compare(folder, before, undefined, statAt(dirname(folder))?.ctimeMs ?? Infinity);
  return found;
}
