import type { Severity } from "../risk/types";

export type Language = "shell" | "python" | "javascript" | "perl" | "ruby";

/** A part of a file that is judged as a whole: a paragraph, a code block, a comment or an entire script. */
export interface Passage {
  kind: "prose" | "block" | "comment" | "script";
  /** Undefined for prose, and for code that the risk engine cannot read. */
  language?: Language;
  text: string;
  /** Of its first line, from 1. */
  line: number;
}

/** What a rule saw in a passage. */
export interface Sighting {
  rule: string;
  severity: Severity;
  /** Raw. It is masked before it becomes a finding. */
  reason: string;
  /** An offset into the passage. */
  at: number;
  /** What tells it from another sighting with the same reason. */
  subject?: string;
}

export type Rule = (passage: Passage) => Iterable<Sighting>;

const REACH = 200;

/** The sentence up to an offset, or its last part. */
export function leadUpTo(text: string, at: number): string {
  return text
    .slice(Math.max(0, at - REACH), at)
    .split(/[.!?;]\s|\n\s*(?:[-*•]|\d+\.)\s/)
    .at(-1)!;
}

/** The line round an offset, or the nearest part of a long one. */
export function lineAround(text: string, at: number): string {
  const before = text.slice(Math.max(0, at - REACH), at);
  return before.slice(before.lastIndexOf("\n") + 1) + text.slice(at, at + REACH).split("\n", 1)[0];
}
