/** Replaces the UTF-16 range `[start, end)` of a text. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

export type Stretch = readonly [start: number, end: number, ...rest: unknown[]];

/** The edits are in order and do not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = "";
  let from = 0;
  for (const edit of edits) {
    result += text.slice(from, edit.start) + edit.text;
    from = edit.end;
  }
  return result + text.slice(from);
}

/** Follows ranges of a text through its edits. A range that touches an edit grows to cover its replacement. */
export function rangeMover(edits: readonly Edit[]): (range: Stretch) => [number, number] {
  const shifts = [0];
  for (const edit of edits) shifts.push((shifts.at(-1) ?? 0) + edit.text.length - (edit.end - edit.start));

  const move = (offset: number, side: "start" | "end"): number => {
    let low = 0;
    let high = edits.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((edits[middle]?.end ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    const shift = shifts[low] ?? 0;
    const edit = edits[low];
    if (!edit || edit.start >= offset) return offset + shift;
    return edit.start + shift + (side === "end" ? edit.text.length : 0);
  };
  return ([start, end]) => [move(start, "start"), move(end, "end")];
}

const ASTRAL = /[\u{10000}-\u{10FFFF}]/gu;

/** Turns UTF-16 ranges of a text into ranges of its code points. */
export function codePointMover(text: string): (range: Stretch) => [number, number] {
  if (text.search(ASTRAL) < 0) return ([start, end]) => [start, end];
  const pairs: Edit[] = [];
  for (const { index } of text.matchAll(ASTRAL)) pairs.push({ start: index, end: index + 2, text: " " });
  return rangeMover(pairs);
}

export function insertAt(at: number, text: string): Edit {
  return { start: at, end: at, text };
}
