import { z } from "zod";
import { parseJson } from "../json/parse";
import { parseOrRefuse } from "../refusal";
import type { Candidate } from "../scan";
import { versionOf } from "../scan/whole-file";
import { sha256 } from "../sha256";
import { plainLine } from "../text/inert";

/** A command that goes on in the next line. A table's row also ends in a bar, but starts with one. */
const GOES_ON = /\\$|&&$|^(?!\s*\|).*\|$/;
const MOST_LINES = 100;

const acceptance = z.object({
  rule: z.string(),
  path: z.string(),
  fingerprint: z.string(),
  /** The reviewer's own words on why it is acceptable. */
  note: z
    .string()
    .transform((note) => plainLine(note, 2000))
    .optional(),
});
const baselineFile = z.object({
  version: z.literal(1, "This release reads baselines of version 1"),
  accepted: z.array(acceptance),
});

export type Acceptance = z.infer<typeof acceptance>;
export type Accepts = (finding: Acceptance) => Acceptance | undefined;

export function parseBaseline(text: string): Acceptance[] {
  return parseOrRefuse(baselineFile, parseJson(text)).accepted;
}

/** The reason is there for whoever reviews the file. Line numbers are left out, so that it changes only with findings. */
export function toBaseline(accepted: (Acceptance & { reason: string })[]): object {
  return {
    version: 1,
    accepted: accepted.map(({ rule, path, reason, fingerprint, note }) => ({
      rule,
      path,
      reason,
      fingerprint,
      note,
    })),
  };
}

/** Binds a finding to its line and to all of the command that it is about, or to the whole file if it has no line. */
export function fingerprinter(path: string, content: Uint8Array): (finding: Candidate) => string {
  let lines: string[] | undefined;
  const hashes = new Map<number, string>();
  const hashOf = (line: number): string => {
    if (line === 0) return sha256(content);
    lines ??= versionOf(content).text.split("\n");
    let [start, end] = [line - 1, line];
    while (line - start < MOST_LINES && GOES_ON.test(lines[start - 1] ?? "")) start--;
    while (end - line < MOST_LINES && GOES_ON.test(lines[end - 1] ?? "")) end++;
    return sha256(lines.slice(start, end).join("\n").trim());
  };
  return ({ rule, line = 0, subject = "" }) => {
    const place = rule === "binary_content" ? 0 : line;
    if (!hashes.has(place)) hashes.set(place, hashOf(place));
    return sha256(JSON.stringify([rule, path, hashes.get(place), subject]));
  };
}

function keyOf({ rule, path, fingerprint }: Acceptance): string {
  return JSON.stringify([rule, path, fingerprint]);
}

/** Each entry accepts one finding, so a copy of an accepted line is new. */
export class Baseline {
  readonly size: number;
  used = 0;
  readonly #left = new Map<string, Acceptance[]>();

  constructor(entries: Acceptance[]) {
    this.size = entries.length;
    for (const entry of entries)
      if (!this.#left.get(keyOf(entry))?.push(entry)) this.#left.set(keyOf(entry), [entry]);
  }

  take(finding: Acceptance): Acceptance | undefined {
    const entry = this.#left.get(keyOf(finding))?.shift();
    if (entry) this.used++;
    return entry;
  }
}
