// Which of a snapshot's changes one undo takes back.
import { dirname } from "node:path";
import { databaseOf } from "@/lib/core/risk/loss/file-names";
import type { Ticked } from "@/lib/core/undo/types";
import type { Change } from "../tree/changes";
import { fromRaw } from "../tree/raw-path";

const isNewFolder = ({ before, after }: Change): boolean => !before && after?.kind === "folder";

/** A folder stands for all that is in it, and a database for its side files. The folders above come along. */
export function chosenBy(changes: Change[], ticked: Ticked = []): Change[] {
  if (ticked === "all") return changes;
  const names = new Set(ticked.flatMap((name) => [name, databaseOf(name)]));
  const isInTicked = (name: string): boolean =>
    name !== "/" && (names.has(name) || isInTicked(dirname(name)));
  const isTicked = (name: string): boolean => isInTicked(name) || names.has(databaseOf(name));
  const chosen = new Set(changes.filter(({ path, needsTick }) => !needsTick || isTicked(fromRaw(path))));
  const folders = new Map(
    changes.flatMap((change) =>
      change.before?.kind === change.after?.kind ? [] : [[change.path, change] as const],
    ),
  );
  for (const change of [...chosen]) {
    const above: Change[] = [];
    for (let at = folders.get(dirname(change.path)); at; at = folders.get(dirname(at.path))) above.push(at);
    const replaced = above.find((at) => at.before && at.after && !chosen.has(at));
    // A file that has taken a folder's place goes only by its own tick.
    if (replaced?.before?.kind === "folder") chosen.delete(change);
    else for (const at of above) if (!at.before || !at.after) chosen.add(at);
  }
  return changes.filter((change) => chosen.has(change));
}

/** Without what earlier undos took back. A new folder that was still in use then may be empty after this one. */
export function stillStanding(changes: Change[], restored: Ticked[] = []): Change[] {
  const gone = new Set(restored.flatMap((ticked) => chosenBy(changes, ticked)));
  const holding = new Set<string>();
  return changes
    .toReversed()
    .filter((change) => {
      const stands = !gone.has(change) || (isNewFolder(change) && holding.has(change.path));
      if (stands) holding.add(dirname(change.path));
      return stands;
    })
    .reverse();
}
