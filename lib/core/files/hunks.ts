import { structuredPatch } from "diff";

export interface Line {
  kind: "same" | "added" | "removed";
  text: string;
  /** Its number in the text before, and in the text after. */
  before?: number;
  after?: number;
}

const CONTEXT_LINES = 3;
/** Finding the shortest diff takes the square of this, so past it the whole text is shown as replaced. */
const MOST_EDITS = 1000;

function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

/** The changed lines with a little context, in runs. A final newline is not compared. */
export function lineHunks(before: string, after: string): Line[][] {
  if (before === after) return [];
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const ended = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_EDITS };
  const hunks = structuredPatch("", "", ended(old), ended(fresh), "", "", options)?.hunks ?? [
    {
      oldStart: 1,
      newStart: 1,
      lines: [...old.map((line) => `-${line}`), ...fresh.map((line) => `+${line}`)],
    },
  ];
  return hunks.map(({ oldStart, newStart, lines }) =>
    lines.map((line): Line => {
      const text = line.slice(1);
      if (line[0] === "+") return { kind: "added", text, after: newStart++ };
      if (line[0] === "-") return { kind: "removed", text, before: oldStart++ };
      return { kind: "same", text, before: oldStart++, after: newStart++ };
    }),
  );
}

const SIGNS = { same: " ", added: "+", removed: "-" };

/** The hunks as a unified diff prints them. */
export function unifiedLines(before: string, after: string): string[] {
  return lineHunks(before, after).flatMap((hunk) => {
    const range = (side: "before" | "after"): string => {
      const numbers = hunk.flatMap((line) => line[side] ?? []);
      return `${numbers[0] ?? 0},${numbers.length}`;
    };
    return [
      `@@ -${range("before")} +${range("after")} @@`,
      ...hunk.map(({ kind, text }) => SIGNS[kind] + text),
    ];
  });
}
