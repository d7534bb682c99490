// Changes as a person is shown them.
import { isUtf8 } from "node:buffer";
import { holdsCredentials } from "@/lib/core/risk/paths/credential-files";
import { countOf } from "@/lib/core/text/words";
import { type Difference, type Differences, type Side, UNDO_LIMITS } from "@/lib/core/undo/types";
import { type Change, changesTime, type Conflict } from "../tree/changes";
import { fromRaw } from "../tree/raw-path";
import type { State } from "../tree/tree";

/** Of all the texts in one answer, which must stay under the console's 2 MiB. */
const TEXT_BYTES = 600_000;
export const LARGEST_TEXT_BYTES = 4 * UNDO_LIMITS.textCharacters;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY/;

/** A small text file, unless it may hold credentials. */
export function textOf(raw: string, bytes: Buffer): string | undefined {
  if (bytes.length > LARGEST_TEXT_BYTES || bytes.includes(0) || !isUtf8(bytes)) return undefined;
  const [path, text] = [fromRaw(raw), bytes.toString()];
  const isSecret = holdsCredentials(path) || PRIVATE_KEY.test(text);
  return isSecret || text.length > UNDO_LIMITS.textCharacters ? undefined : text;
}

function summaryOf({ kind, mode, size, content }: State): string {
  if (kind === "link") return `Link to ${fromRaw(content)}`.slice(0, 1000);
  if (kind === "special") return "A pipe, socket or device";
  return `${kind === "file" ? `File, ${countOf(size, "byte")}` : "Folder"}, mode ${mode.toString(8).padStart(3, "0")}`;
}

/** Without `textIn`, no text is given. */
export function describe(
  changes: Change[],
  conflicts: Conflict[] = [],
  textIn?: (path: string, state: State) => string | undefined,
): Differences {
  let room = TEXT_BYTES;
  const sideOf = (change: Change, state: Conflict["now"]): Side => {
    if (state === "orphaned") return { summary: "Its folder has been moved or deleted" };
    if (!state) return null;
    const text = state.kind === "file" && room > 0 ? textIn?.(change.path, state) : undefined;
    room -= Buffer.byteLength(JSON.stringify(text ?? ""));
    const time = changesTime(change) ? `, modified ${new Date(state.mtimeMs ?? 0).toISOString()}` : "";
    return { summary: summaryOf(state) + time, ...(text !== undefined && { text }) };
  };
  const disputed = new Set(conflicts.map(({ path }) => path));
  const all: (Change | Conflict)[] = [...conflicts, ...changes.filter(({ path }) => !disputed.has(path))];
  const items = all.slice(0, UNDO_LIMITS.listedDifferences).map((change): Difference => ({
    name: fromRaw(change.path).slice(0, 4096),
    before: sideOf(change, change.before),
    after: sideOf(change, change.after),
    ...("now" in change && { now: sideOf(change, change.now) }),
  }));
  return { items, total: all.length, conflicts: conflicts.length };
}
