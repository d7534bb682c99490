import { unifiedLines } from "@/lib/core/files/hunks";
import { shownPath, viewFile } from "@/lib/core/files/view";
import { HOLD_SCORE, type Finding, type Severity } from "@/lib/core/risk/types";
import { scanChanges } from "@/lib/core/scan";
import type { FileChange, Preview } from "@/lib/core/staged/types";
import { inertLine } from "@/lib/core/text/inert";

const SCORES: Record<Severity, number> = { critical: 9, high: 7, medium: 6, low: HOLD_SCORE };

const ADDS_MASKED_TEXT: Finding = {
  rule: "masked_text",
  severity: "high",
  reason: "Adds text that is masked as a secret. It could say anything, so read it before approving.",
};

export interface Inspected {
  score: number;
  /** The masked unified diff, or the cause when there is none. */
  display: string;
  findings: Finding[];
  linesAdded: number;
  linesRemoved: number;
}

/** The console scans and draws the diff itself, from the bytes, and takes neither from the host. */
export function inspectWrite(
  { subsystem, cause }: Preview<string>,
  files: FileChange<Uint8Array>[],
): Inspected {
  const views = files.map((file) => viewFile(file));
  const findings = [
    ...views
      .filter(({ addsMaskedText }) => addsMaskedText)
      .map(({ path }) => ({ ...ADDS_MASKED_TEXT, path })),
    ...scanChanges(files).map((finding) => ({ ...finding, path: finding.path && shownPath(finding.path) })),
  ];
  const diffs = views.map(({ before, after }) => unifiedLines(before ?? "", after ?? ""));
  const text = views.flatMap(({ path, before, after, notes }, index) => [
    `--- ${before === null ? "/dev/null" : path}`,
    `+++ ${after === null ? "/dev/null" : path}`,
    ...notes.map((note) => `\\ ${note}`),
    ...diffs[index]!,
  ]);
  const count = (sign: string): number => diffs.flat().filter((line) => line.startsWith(sign)).length;
  const reach = subsystem === "memory" ? HOLD_SCORE : views.some(({ script }) => script) ? 7 : 6;
  return {
    score: findings.reduce((highest, { severity = "low" }) => Math.max(highest, SCORES[severity]), reach),
    display: [...(cause ? [inertLine(cause)] : []), ...text].join("\n"),
    findings,
    linesAdded: count("+"),
    linesRemoved: count("-"),
  };
}
