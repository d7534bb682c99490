import { plainLine } from "../text/inert";
import type { StagedStatus } from "./types";

/** What is missing now that another record might supply. */
export type Need =
  | { kind: "skill"; name: string }
  | { kind: "file"; path: string }
  | { kind: "text"; path: string; text: string }
  | { kind: "vacancy"; name: string }
  | { kind: "room"; path: string };

/** Why a record cannot be applied. Its message is the preview's cause. */
export class Obstacle extends Error {
  constructor(
    readonly status: Exclude<StagedStatus, "ready">,
    cause: string,
    readonly need?: Need,
  ) {
    super(cause);
  }
}

export function invalid(cause: string): Obstacle {
  return new Obstacle("invalid", cause);
}

/** A record's own words, short enough for a sentence. Masked first, as half of a secret may not be recognised. */
export function excerpt(text: string, max = 80): string {
  return plainLine(text.slice(0, 4000), max);
}

export function quoted(text: string): string {
  return `"${excerpt(text)}"`;
}
