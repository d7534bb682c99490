import fs from "node:fs";
import { basename, join } from "node:path";
import { messageOf } from "@/lib/core/errors";
import { bySeverity, type ReviewedEntry, reviewListsIn } from "@/lib/core/hermes/allowlist";
import { readConfig } from "@/lib/core/hermes/config-read";
import { reviewPosture } from "@/lib/core/hermes/posture";
import type { Baseline } from "@/lib/core/hermes/posture/baselines";
import { Refusal } from "@/lib/core/refusal";
import type { Finding } from "@/lib/core/risk/types";
import { oneLine } from "@/lib/core/text/escape";
import { readIfPresent } from "@/lib/host/files";
import { openHome, profileFolders } from "@/lib/host/hermes/home";
import { readHostFacts } from "@/lib/host/posture/facts";

export { isGrave } from "@/lib/core/staged/report";

export const ENTRY_RULE = "allowlist_entry";

export interface ProfileReview {
  name: string;
  settings: Record<string, unknown>;
  allowlist: Omit<ReviewedEntry, "raw">[];
  /** The worst first. Each entry that is not low is among them. */
  findings: Finding[];
}

function reviewProfile(name: string, folder: string, baseline: Baseline): ProfileReview {
  // Parsing is most of the work on a large file, so all three share one reading.
  const reading = readConfig(readIfPresent(join(folder, "config.yaml")) ?? new Uint8Array());
  const lists = reviewListsIn(reading);
  const facts = readHostFacts(folder, undefined, () =>
    "config" in reading ? reading.config.settings : undefined,
  );
  const posture = reviewPosture(reading, facts, baseline);
  const allowlist = (lists.entries ?? []).map(({ raw: _secret, ...entry }) => entry);
  const risky = allowlist
    .filter(({ severity }) => severity !== "low")
    .map(({ entry, severity, reason, line }): Finding => {
      return {
        rule: ENTRY_RULE,
        severity,
        reason: `command_allowlist has “${oneLine(entry)}”. ${reason}`,
        line,
      };
    });
  const findings = [...lists.findings, ...risky, ...posture.findings].sort(bySeverity);
  return { name, settings: posture.settings, allowlist, findings };
}

/** The profile in this folder, then those under it. One of those that cannot be read does not hide the rest. */
export function reviewHome(folder: string, baseline: Baseline): ProfileReview[] {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Refusal(
      "not_found",
      `There is no Hermes home at ${folder}. Name the folder that holds config.yaml.`,
    );
  const { path, root } = openHome(folder);
  const named = profileFolders(path)
    .slice(1)
    .map((each): ProfileReview => {
      try {
        return reviewProfile(basename(each), each, baseline);
      } catch (error) {
        const findings: Finding[] = [
          { rule: "config_unreadable", severity: "high", reason: messageOf(error) },
        ];
        return { name: basename(each), settings: {}, allowlist: [], findings };
      }
    });
  return [reviewProfile(path === root ? "default" : basename(path), path, baseline), ...named];
}
