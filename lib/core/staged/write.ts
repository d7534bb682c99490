import type { Draft } from "./draft";

export type Range = readonly [start: number, end: number];

export const PATCH_CONTEXT = 200;

/** One replacement in a skill's file. */
export interface Patch {
  sought: string;
  inserted: string;
  everywhere: boolean;
  /** The text that the ranges are in. */
  base: string;
  matched: Range[];
  /** Of each match, the part that really differs afterwards. */
  changed: Range[];
  /** The first match with `PATCH_CONTEXT` characters on each side, with LF endings. */
  scene: { before: string; after: string };
}

/** What a write takes hold of. Two claims on one thing are where records can conflict. */
export type Claim =
  | { kind: "skill"; on: string; does: "creates" | "deletes" | "needs" }
  /** `content` is null for a removal. */
  | { kind: "file"; on: string; content: string | null }
  | ({ kind: "patch"; on: string } & Patch)
  /** `sought` is how `taken` was found, unless the record pins the entry. */
  | { kind: "entry"; on: string; taken?: string; sought?: string; added?: string; evicted?: string[] };

/** A payload that passed every check that needs no file. */
export interface Write {
  /** Does to the draft what Hermes's approve command does to the disk, or throws an `Obstacle`. */
  apply(draft: Draft): Claim[];
}
