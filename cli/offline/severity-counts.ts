import { type Finding, SEVERITIES } from "@/lib/core/risk/types";

/** "1 critical, 3 low", or nothing. */
export function severityCounts(findings: Pick<Finding, "severity">[]): string {
  return SEVERITIES.flatMap((level) => {
    const { length } = findings.filter(({ severity }) => severity === level);
    return length > 0 ? `${length} ${level}` : [];
  }).join(", ");
}
