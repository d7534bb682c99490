// The effects that tools and programs share.
import { sha256 } from "../sha256";
import type { Effect } from "./places";

/** What an effect `leaves` where it makes a folder. */
export const FOLDER = "folder";

/** For a place that does not say. */
export const ANY_CHANGE: Effect = { kinds: ["delete", "create", "content", "mode"] };
export const DELETES: Effect = { kinds: ["delete"] };
export const EDITS: Effect = { kinds: ["content"] };
export const WRITES: Effect = { kinds: ["create", "content"] };
export const MAKES_FOLDER: Effect = { kinds: ["create"], leaves: [FOLDER] };
export const TOUCHES: Effect = { kinds: ["create", "times"], leaves: [sha256("")] };

export function writesOneOf(...texts: string[]): Effect {
  if (!texts.every((text) => text.isWellFormed())) return WRITES;
  return { ...WRITES, leaves: [...new Set(texts)].map(sha256) };
}
