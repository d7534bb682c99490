import fs from "node:fs";

export interface Write {
  name: string;
  /** In the Hermes home, for which the calls say `HOME`. */
  path: string;
  before: string | null;
  calls: { tool: string; args: object }[];
  after: string | null;
}

/** Each `after` is what the tools of Hermes 0.20.4 left on disk. */
export const HERMES_WRITES: Write[] = fs
  .readFileSync(new URL("hermes-writes.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
