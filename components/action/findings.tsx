import clsx from "clsx";
import type { ReactNode } from "react";
import { placeInWords } from "@/lib/core/risk/cited";
import type { Finding } from "@/lib/core/risk/types";
import { SEVERITY_LOOKS } from "../agents/severity";

const COLOURS = { critical: "text-danger", high: "text-danger", medium: "text-warn", low: "text-muted" };

/** It says only that the policy wants approval, which tells an approver less than any other finding. */
const isScoreOnly = ({ rule }: Finding): boolean => rule === "policy_score";

export function Findings({
  findings,
  cwd,
  showRules,
}: {
  findings: Finding[];
  cwd?: string;
  showRules: boolean;
}): ReactNode {
  // One rule may match in several places for the same reason; each place is highlighted in the text.
  const distinct = [
    ...new Map(
      findings.map((finding) => [`${finding.reason} ${finding.path} ${finding.line}`, finding]),
    ).values(),
  ].sort((one, other) => Number(isScoreOnly(one)) - Number(isScoreOnly(other)));
  if (distinct.length === 0) return null;
  return (
    <ul aria-label="Findings" className="grid gap-1.5">
      {distinct.map(({ rule, reason, path, line, severity = "low" }, index) => {
        const Icon = SEVERITY_LOOKS[severity].icon;
        return (
          <li key={index} className="flex gap-2">
            <Icon
              role="img"
              aria-label={severity}
              className={clsx("mt-0.5 size-4 shrink-0", COLOURS[severity])}
            />
            <span>
              {reason} {showRules && <code className="text-xs text-muted">{rule}</code>}
              {path && <code className="block text-xs text-muted">{placeInWords({ path, line }, cwd)}</code>}
            </span>
          </li>
        );
      })}
    </ul>
  );
}
