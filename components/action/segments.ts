import type { Span } from "@/lib/core/risk/types";

export interface Segment {
  text: string;
  kind: "plain" | "risky" | "folded";
}

const FOLD_OVER = { characters: 900, lines: 14 };
const KEEP = { characters: 240, lines: 3 };

function mergeSpans(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

/** How many of the first characters to keep in view. */
function edge(points: string[]): number {
  let lines = 0;
  const at = points.findIndex((point) => point === "\n" && ++lines === KEEP.lines);
  return at === -1 ? points.length : at + 1;
}

function fold(points: string[]): Segment[] {
  const text = points.join("");
  if (points.length <= FOLD_OVER.characters && text.split("\n").length <= FOLD_OVER.lines)
    return [{ text, kind: "plain" }];
  const head = edge(points.slice(0, KEEP.characters));
  const tail = points.length - edge(points.slice(-KEEP.characters).reverse());
  return [
    { text: points.slice(0, head).join(""), kind: "plain" },
    { text: points.slice(head, tail).join(""), kind: "folded" },
    { text: points.slice(tail).join(""), kind: "plain" },
  ];
}

/** Splits a text at its risky spans. Only long stretches between them fold, and with no span nothing does. */
export function toSegments(display: string, spans: Span[], mayFold: boolean): Segment[] {
  if (spans.length === 0) return [{ text: display, kind: "plain" }];
  const points = Array.from(display);
  const between = (start: number, end?: number): Segment[] =>
    mayFold ? fold(points.slice(start, end)) : [{ text: points.slice(start, end).join(""), kind: "plain" }];
  const segments: Segment[] = [];
  let at = 0;
  for (const [start, end] of mergeSpans(spans)) {
    segments.push(...between(at, start), { text: points.slice(start, end).join(""), kind: "risky" });
    at = end;
  }
  return [...segments, ...between(at)].filter(({ text }) => text !== "");
}
