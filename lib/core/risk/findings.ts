import { plainLine } from "../text/inert";
import { countOf } from "../text/words";
import type { Shown } from "./display";
import type { ToolHit } from "./tools/judgement";
import { type Finding, HOLD_SCORE, type Severity } from "./types";

const MAX_FINDINGS = 200;

function severityOf(score: number): Severity {
  if (score >= 9) return "critical";
  if (score >= 7) return "high";
  return score >= HOLD_SCORE ? "medium" : "low";
}

/** What blocks comes first, then the rest by score. */
export function worstFirst(hits: ToolHit[]): ToolHit[] {
  return hits.toSorted((a, b) => Number(b.floor ?? false) - Number(a.floor ?? false) || b.score - a.score);
}

export function toFindings(hits: ToolHit[], shown: Shown): Finding[] {
  const findings = hits.slice(0, MAX_FINDINGS).map(({ rule, reason, score, argument, range }): Finding => {
    const span = argument === undefined ? undefined : shown.spanOf(argument, range);
    const cited = range?.[2];
    return {
      rule,
      reason: plainLine(shown.maskCopies?.(reason) ?? reason, 500),
      severity: severityOf(score),
      ...(span && { span }),
      ...(cited && {
        path: plainLine(cited.file.path, 500),
        line: cited.file.text.slice(0, cited.offset).split("\n").length,
      }),
    };
  });
  const next = hits[MAX_FINDINGS];
  if (!next) return findings;
  const reason = `${countOf(hits.length - MAX_FINDINGS, "further finding")}, none worse than those above.`;
  return [...findings, { rule: "more_findings", reason, severity: severityOf(next.score) }];
}
