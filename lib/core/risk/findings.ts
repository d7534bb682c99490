import type { Citation } from "../shell/data";
import { plainLine } from "../text/inert";
import { countOf } from "../text/words";
import type { Shown } from "./display";
import type { ScriptFiles } from "./script-files";
import type { ToolHit } from "./tools/judgement";
import { type Finding, HOLD_SCORE, type Severity } from "./types";

const MAX_FINDINGS = 200;
/** All that is stored of a call's scripts. The excerpt that passes either bound is the last. */
const QUOTED = { excerpts: 8, characters: 6000 };
const LONGEST_ROUTE = 4;

function severityOf(score: number): Severity {
  if (score >= 9) return "critical";
  if (score >= 7) return "high";
  return score >= HOLD_SCORE ? "medium" : "low";
}

/** What blocks comes first, then the rest by score. */
export function worstFirst(hits: ToolHit[]): ToolHit[] {
  return hits.toSorted((a, b) => Number(b.floor ?? false) - Number(a.floor ?? false) || b.score - a.score);
}

/** In each file on the way to this one, the step that goes on to the next. */
function routeTo(cited: Citation): Citation[] {
  const route = [cited];
  for (let step = cited.via; step; step = step.via)
    if (step.file.path !== route[0]!.file.path) route.unshift(step);
  return route.slice(0, -1).slice(0, LONGEST_ROUTE);
}

export function toFindings(hits: ToolHit[], shown: Shown, files?: ScriptFiles): Finding[] {
  const inert = (text: string): string => plainLine(shown.maskCopies?.(text) ?? text, 500);
  const placeOf = ({ file, offset }: Citation): { path: string; line: number } => ({
    path: inert(file.path),
    line: file.text.slice(0, offset).split("\n").length,
  });
  const quoted = new Set<string>();
  let characters = 0;

  function evidenceFor(cited: Citation, score: number): Partial<Finding> {
    const place = placeOf(cited);
    const key = `${place.line} ${place.path}`;
    const isFull = quoted.size >= QUOTED.excerpts || characters >= QUOTED.characters;
    if (score < HOLD_SCORE || isFull || quoted.has(key)) return place;
    quoted.add(key);
    const [excerpt, via] = [files?.quote(cited), routeTo(cited).map(placeOf)];
    characters += JSON.stringify([excerpt, via]).length;
    return { ...place, ...(excerpt && { excerpt }), ...(via.length > 0 && { via }) };
  }

  const findings = hits.slice(0, MAX_FINDINGS).map(({ rule, reason, score, argument, range }): Finding => {
    const span = argument === undefined ? undefined : shown.spanOf(argument, range);
    return {
      rule,
      reason: inert(reason),
      severity: severityOf(score),
      ...(span && { span }),
      ...(range?.[2] && evidenceFor(range[2], score)),
    };
  });
  const next = hits[MAX_FINDINGS];
  if (!next) return findings;
  const reason = `${countOf(hits.length - MAX_FINDINGS, "further finding")}, none worse than those above.`;
  return [...findings, { rule: "more_findings", reason, severity: severityOf(next.score) }];
}
