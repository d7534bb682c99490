import type { HermesConfig } from "../config";
import { ALLOWLIST_PATH, lineFinder, readList, stringsOf } from "./lists";
import { bySeverity } from "./probes";
import { rateEntry, type Rating, shownEntry } from "./rate";

export interface ReviewedEntry extends Rating {
  /** Masked and inert. */
  entry: string;
  /** As the file has it. It may hold a secret, so it is never stored or shown. */
  raw: string;
  line?: number;
}

/** Each entry of `command_allowlist`, the worst first. Past the first `limit`, as many again that `isKnown`. */
export function reviewEntries(
  config: HermesConfig,
  limit = Infinity,
  isKnown?: (raw: string) => boolean,
): ReviewedEntry[] {
  const lineOf = lineFinder(config);
  return stringsOf(readList(config, ALLOWLIST_PATH))
    .filter(({ text }, index) => index < limit || isKnown?.(text))
    .slice(0, 2 * limit)
    .map(({ text, node }) => ({ entry: shownEntry(text), ...rateEntry(text), line: lineOf(node), raw: text }))
    .sort(bySeverity);
}
