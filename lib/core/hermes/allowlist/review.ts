import type { Finding } from "../../risk/types";
import { MASK } from "../../text/mask";
import { groupDigits } from "../../text/words";
import { type ConfigReading, readConfig } from "../config-read";
import { denyFindings, denyGlobs } from "./deny";
import { type ReviewedEntry, reviewEntries } from "./entries";
import { ALLOWLIST_PATH, DENY_PATH, entriesOf } from "./lists";
import { bySeverity } from "./probes";
import { shapeFaults } from "./shape";

export const LISTS = { allowlist: ALLOWLIST_PATH, deny: DENY_PATH };
export type ListName = keyof typeof LISTS;

export interface ListsReview {
  /** Null when the file does not parse. */
  entries: ReviewedEntry[] | null;
  /** What is wrong with the file or its two lists, besides the entries themselves. */
  findings: Finding[];
  repairable: ListName[];
}

const SECRET_IN_ENTRY: Finding = {
  rule: "allowlist_secret",
  severity: "high",
  reason: "An entry of command_allowlist holds a secret in clear. Revoke the entry, and replace the secret.",
};

function holdsSecret({ entry, raw }: ReviewedEntry): boolean {
  return entry.includes(MASK) && !raw.includes(MASK);
}

/** Reviews `command_allowlist` and `approvals.deny`, up to `limit` items of each. `bytes` is null if there is no file. */
export function reviewLists(
  bytes: Uint8Array | null,
  limit = Infinity,
  isKnown?: (raw: string) => boolean,
): ListsReview {
  return reviewListsIn(readConfig(bytes ?? new Uint8Array()), limit, isKnown);
}

/** The same, for a file that has been read already. */
export function reviewListsIn(
  reading: ConfigReading,
  limit = Infinity,
  isKnown?: (raw: string) => boolean,
): ListsReview {
  if ("problem" in reading) {
    const reason = `${reading.problem} ${reading.hint} Until then Hermes may run on its defaults, with the deny rules, hooks and write gates inactive, and the file is not edited from here.`;
    const findings: Finding[] = [{ rule: "config_broken", severity: "critical", reason, line: reading.line }];
    return { entries: null, findings, repairable: [] };
  }
  const { config } = reading;
  const names = Object.keys(LISTS) as ListName[];
  const faults = names.map((name) => shapeFaults(config, LISTS[name]).slice(0, limit));
  const entries = reviewEntries(config, limit, isKnown);
  const findings: Finding[] = [
    ...entries.filter(holdsSecret).map(({ line }) => ({ ...SECRET_IN_ENTRY, line })),
    ...faults.flat().map(({ repair: _offered, ...finding }) => finding),
    ...denyFindings(config, limit),
  ];
  if (Math.max(entriesOf(config).length, denyGlobs(config).length) > limit) {
    const reason = `A list is over the limit of ${groupDigits(limit)} items, and the rest are not reviewed here. “countersign review” reads them all.`;
    findings.push({ rule: "allowlist_too_long", severity: "critical", reason });
  }
  return {
    entries,
    findings: findings.sort(bySeverity),
    repairable: names.filter((_, index) => faults[index]!.some(({ repair }) => repair)),
  };
}
