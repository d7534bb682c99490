// Does a file's edits again, to see whether they lead to what it holds now.
import { maskFile } from "../files/mask-file";
import { applyEdits } from "../text/edits";
import { MASK } from "../text/mask";
import type { FileEdit } from "./file-edit";
import { type Match, matchOf } from "./text";

/** Null is absent, and undefined is not known. After a near match, Hermes's spacing cannot be foretold. */
interface State {
  text: string | null | undefined;
  isNear: boolean;
}

/** So many of the first calls may have been in the file already when it was last seen. */
const MOST_ALREADY_SEEN = 10;
const BEFORE_HINT = 500;
const PLAIN: Record<string, string> = {
  "“": '"',
  "”": '"',
  "‘": "'",
  "’": "'",
  "—": "--",
  "–": "-",
  "−": "-",
  "…": "...",
};
const OVERLOOKED = /\s|\\[nrt]|[“”‘’—–−…]/g;

/** Without what Hermes overlooks when it finds no exact match. */
const squashed = (text: string): string => text.replace(OVERLOOKED, (found) => PLAIN[found] ?? "");

function squashedMatches(text: string, sought: string, from: number): [number, number][] {
  const starts: number[] = [];
  for (const { 0: piece, index } of text.matchAll(/\\[nrt]|\S/g))
    for (let count = squashed(piece).length; count > 0; count--) starts.push(index);
  const [within, wanted] = [squashed(text), squashed(sought)];
  const found: [number, number][] = [];
  for (let at = within.indexOf(wanted); wanted && at >= 0; at = within.indexOf(wanted, at + wanted.length))
    found.push([starts[at]!, starts[at + wanted.length - 1]! + 1]);
  return found.length > 1 ? found.filter(([start]) => start >= from) : found;
}

/** Hermes's last resort: as many lines as were sought and most like them, preferably with the same first and last. */
function replaceSimilar(text: string, sought: string, inserted: string): string | undefined {
  const wordsOf = (each: string): string[] => each.match(/[\p{L}\p{N}]+/gu) ?? [];
  const [words, lines, height] = [new Set(wordsOf(sought)), text.split("\n"), sought.split("\n").length];
  const sums = [0];
  for (const line of lines)
    sums.push(wordsOf(line).reduce((sum, word) => sum + (words.has(word) ? 1 : -1), sums.at(-1)!));
  const [first, last] = [sought.split("\n")[0]!.trim(), sought.split("\n").at(-1)!.trim()];
  let best = { at: -1, score: 0 };
  for (let at = 0; at + height <= lines.length; at++) {
    const likeness = sums[at + height]! - sums[at]!;
    const isAnchored = lines[at]!.trim() === first && lines[at + height - 1]!.trim() === last;
    const score = likeness > 0 && isAnchored ? likeness + sought.length * 2 : likeness;
    if (score > best.score) best = { at, score };
  }
  return best.at < 0 ? undefined : lines.toSpliced(best.at, height, inserted).join("\n");
}

function afterEdit(path: string, { text, isNear }: State, edit: FileEdit): State | undefined {
  if (edit.kind === "put") return { text: edit.text, isNear: false };
  if (typeof text !== "string") return undefined;
  const { sought, inserted } = edit;
  const base = sought.includes(MASK) ? maskFile(path, text) : text;
  if (edit.kind === "replace" && base.includes(sought)) {
    const pieces = base.split(sought);
    if (pieces.length * inserted.length > 2 ** 22) return undefined;
    return { text: pieces.join(inserted), isNear: isNear || inserted.includes("\\t") };
  }
  const exactAt = sought.trim() ? base.indexOf(sought) : -1;
  if (exactAt >= 0 && exactAt === base.lastIndexOf(sought))
    return { text: base.slice(0, exactAt) + inserted + base.slice(exactAt + sought.length), isNear: true };
  const hintAt = edit.kind === "hunk" && edit.hint ? base.indexOf(edit.hint) : -1;
  if (!sought.trim()) {
    const end = hintAt < 0 ? base.length : `${base}\n`.indexOf("\n", hintAt);
    return { text: `${base.slice(0, end)}\n${inserted}${base.slice(end)}`, isNear: true };
  }
  const found = squashedMatches(base, sought, hintAt - BEFORE_HINT);
  const chosen = edit.kind === "replace" && edit.everywhere ? found : found.slice(0, 1);
  if (chosen.length * inserted.length > 2 ** 22) return undefined;
  const edits = chosen.map(([start, end]) => ({ start, end, text: inserted }));
  const result = edits.length > 0 ? applyEdits(base, edits) : replaceSimilar(base, sought, inserted);
  return result === undefined ? undefined : { text: result, isNear: true };
}

/** An edit that finds nothing to replace changes nothing. Null is absent, and undefined is not known. */
export function afterEdits(path: string, before: State["text"], edits: FileEdit[]): State["text"] {
  const start: State = { text: before, isNear: false };
  return edits.reduce((state, edit) => afterEdit(path, state, edit) ?? state, start).text;
}

function compare(path: string, { text, isNear }: State, after: string | null): Match | undefined {
  if (typeof text !== "string" || after === null) return text === after ? "same" : undefined;
  const match = matchOf(after, text, path);
  if (match || !isNear) return match;
  const [is, asked] = text.includes(MASK) ? [maskFile(path, after), maskFile(path, text)] : [after, text];
  return squashed(is) === squashed(asked) ? "partly" : undefined;
}

/** `calls` has each call's edits, oldest first. Gives the call after which the file would be as it is. */
export function replay(
  path: string,
  before: string | null | undefined,
  after: string | null,
  calls: FileEdit[][],
  ignoresSpacing = false,
): { index: number; match: Match } | undefined {
  for (let first = 0; first < calls.length && first <= MOST_ALREADY_SEEN; first++) {
    let state: State = { text: before, isNear: false };
    for (let index = first; index < calls.length; index++) {
      // An edit that finds nothing to replace is one that Hermes refused, or had already made.
      for (const edit of calls[index]!) state = afterEdit(path, state, edit) ?? state;
      const match =
        state.text === before
          ? undefined
          : compare(path, { ...state, isNear: state.isNear || ignoresSpacing }, after);
      if (match) return { index, match };
    }
  }
  return undefined;
}
