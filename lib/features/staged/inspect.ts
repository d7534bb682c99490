import { lineHunks } from "@/lib/core/files/hunks";
import { viewFile } from "@/lib/core/files/view";
import { HOLD_SCORE, type Finding, type Severity } from "@/lib/core/risk/types";
import { scanChanges } from "@/lib/core/scan";
import type { FileChange, Preview } from "@/lib/core/staged/types";
import { inertLine } from "../gate/shown";

const SIGNS = { same: " ", added: "+", removed: "-" };
const SCORES: Record<Severity, number> = { critical: 9, high: 7, medium: 6, low: HOLD_SCORE };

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
  const findings = scanChanges(files);
  const views = files.map((file) => viewFile(file));
  const counts = { same: 0, added: 0, removed: 0 };
  const text = cause ? [inertLine(cause)] : [];
  for (const { path, before, after, notes } of views) {
    text.push(
      `--- ${before === null ? "/dev/null" : path}`,
      `+++ ${after === null ? "/dev/null" : path}`,
      ...notes.map((note) => `\\ ${note}`),
    );
    for (const hunk of lineHunks(before ?? "", after ?? "")) {
      text.push(`@@ line ${hunk[0]?.after ?? hunk[0]?.before} @@`);
      for (const line of hunk) {
        counts[line.kind]++;
        text.push(SIGNS[line.kind] + line.text);
      }
    }
  }
  const reach = subsystem === "memory" ? HOLD_SCORE : views.some(({ script }) => script) ? 7 : 6;
  return {
    score: findings.reduce((highest, { severity = "low" }) => Math.max(highest, SCORES[severity]), reach),
    display: text.join("\n"),
    findings,
    linesAdded: counts.added,
    linesRemoved: counts.removed,
  };
}
