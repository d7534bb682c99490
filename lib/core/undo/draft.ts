import type { ChangedPlace } from "./places";
import { UNDO_LIMITS } from "./types";

/** What is known so far of a call's effects. */
export interface Draft {
  places: ChangedPlace[];
  /** A sentence for each effect that the places do not cover. */
  gaps: string[];
  /** It runs a script, which may change the workspace whatever else it is known to do. */
  runsCode?: boolean;
}

/** Ends a sentence about a step whose targets are not known. */
export const ONLY_IN_WORKSPACE =
  "so only the workspace is covered: what it deletes there comes back, and other changes if they are ticked.";

/** Ends the planning: no snapshot could be relied on. Its message is for the person who decides. */
export class NotUndoable extends Error {}

export const TOO_MANY_PLACES = `It names more than ${UNDO_LIMITS.places} paths, which is the limit for an undo.`;

const LONGEST_PATH = 4096;
const LONGEST_QUOTE = 120;

/**
 * Not normalised, because only the host can tell where `..` leads from a link. Undefined if it depends on a folder
 * that is not known.
 */
export function absolutePath(path: string, cwd: string | undefined): string | undefined {
  const joined = path.startsWith("/") ? path : `${cwd === "/" ? "" : (cwd ?? "?")}/${path}`;
  // The shell's stand-ins for what is unknown are control characters too.
  // eslint-disable-next-line no-control-regex
  return joined.startsWith("/") && joined.length <= LONGEST_PATH && !/[\0-\x03]/.test(joined)
    ? joined
    : undefined;
}

/** A long one is left out whole, since masking would not recognise half a secret. */
export function quoted(text: string, otherwise: string): string {
  return text.length <= LONGEST_QUOTE && !text.includes("\n") ? `“${text}”` : otherwise;
}
