// A snapshot's changes with their texts, as the console is sent them.
import type { Differences } from "@/lib/core/undo/types";
import { orUndefined } from "../files";
import type { SnapshotStore } from "../store/store";
import type { Change, Conflict } from "../tree/changes";
import type { State } from "../tree/tree";
import { describe, LARGEST_TEXT_BYTES, textOf } from "./describe";

/** How many changed files have their text noted, in case they come to be in conflict. */
const TEXTS_NOTED = 200;

export function textNoter(isWanted: (path: string, state: State) => boolean) {
  let noted = 0;
  return (path: string, state: State, bytes: Buffer | undefined): void => {
    if (isWanted(path, state) && noted++ < TEXTS_NOTED) state.text = textOf(path, bytes);
  };
}

export function show(
  store: SnapshotStore,
  id: string,
  changes: Change[],
  conflicts: Conflict[] = [],
  stays: Change[] = [],
): Differences {
  const textIn = (path: string, state: State): string | undefined => {
    const isKept = state.offset !== undefined || store.contents.has(state.content);
    if (state.text !== undefined || !isKept || state.size > LARGEST_TEXT_BYTES) return state.text;
    return textOf(
      path,
      orUndefined(() => store.contentOf(id, state)),
    );
  };
  return describe(changes, conflicts, textIn, stays);
}
