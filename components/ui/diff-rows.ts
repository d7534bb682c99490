import { diffWordsWithSpace } from "diff";
import { lineHunks, type Line } from "@/lib/core/files/hunks";

export interface Word {
  text: string;
  changed: boolean;
}

export interface DiffLine extends Line {
  /** Set when it was paired with a line that it resembles. */
  words?: Word[];
}

/** A stretch of context, or the lines that one stretch replaces. */
export interface Block {
  before: DiffLine[];
  after: DiffLine[];
  startsHunk: boolean;
}

const MOST_WORD_EDITS = 100;
const MOST_PAIRS = 2000;

function markWords(before: DiffLine, after: DiffLine): void {
  const parts = diffWordsWithSpace(before.text, after.text, { maxEditLength: MOST_WORD_EDITS }) ?? [];
  const shared = parts.reduce(
    (sum, { added, removed, value }) => sum + (added || removed ? 0 : value.trim().length),
    0,
  );
  // Lines with little in common are easier to read whole.
  if (shared < Math.min(before.text.length, after.text.length) / 3 || parts.length === 0) return;
  before.words = parts
    .filter(({ added }) => !added)
    .map(({ value, removed }) => ({ text: value, changed: removed }));
  after.words = parts
    .filter(({ removed }) => !removed)
    .map(({ value, added }) => ({ text: value, changed: added }));
}

export function diffBlocks(before: string, after: string): Block[] {
  const blocks: Block[] = [];
  for (const hunk of lineHunks(before, after)) {
    hunk.forEach((line, index) => {
      if (index === 0 || (line.kind === "same") !== (hunk[index - 1]!.kind === "same")) {
        blocks.push({ before: [], after: [], startsHunk: index === 0 });
      }
      if (line.kind !== "added") blocks.at(-1)!.before.push(line);
      if (line.kind !== "removed") blocks.at(-1)!.after.push(line);
    });
  }
  const pairs = blocks.flatMap((block) =>
    block.before.flatMap((line, index) =>
      line.kind === "removed" && block.after[index] ? [[line, block.after[index]] as const] : [],
    ),
  );
  for (const [old, fresh] of pairs.slice(0, MOST_PAIRS)) markWords(old, fresh);
  return blocks;
}

export interface Row {
  /** One line when unified; the line before and the line after when side by side. */
  cells: (DiffLine | undefined)[];
  startsHunk: boolean;
}

export function diffRows(blocks: Block[], sideBySide: boolean): Row[] {
  return blocks.flatMap(({ before, after, startsHunk }) => {
    const cells = sideBySide
      ? Array.from({ length: Math.max(before.length, after.length) }, (_, index) => [
          before[index],
          after[index],
        ])
      : [...before.filter(({ kind }) => kind === "removed"), ...after].map((line) => [line]);
    return cells.map((row, index) => ({ cells: row, startsHunk: startsHunk && index === 0 }));
  });
}
