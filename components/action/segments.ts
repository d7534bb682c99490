import type { Span } from "@/lib/core/risk/types";

export interface Segment {
  text: string;
  risky: boolean;
}

function mergeSpans(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

/** Splits a text at its risky spans, which count code points. */
export function toSegments(display: string, spans: Span[]): Segment[] {
  const points = Array.from(display);
  const edges = [0, ...mergeSpans(spans).flat()];
  return edges
    .map((start, index) => ({ text: points.slice(start, edges[index + 1]).join(""), risky: index % 2 === 1 }))
    .filter(({ text }) => text !== "");
}
