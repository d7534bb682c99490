import type { Policy } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import type { Assessment } from "@/lib/core/risk/types";
import { config } from "@/lib/services/config";
import type { Shown } from "./shown";

/**
 * Judges a past call by a policy, from its masked record. The evidence is not kept, so where that made a difference
 * the call is taken as it was judged then, unless this policy forbids its text.
 */
export function assessAgain(tool: string, shown: Shown, policy: Policy): Assessment {
  const { args, cwd, home, agentHome, companionFolder, backend, context, page, byEvidence } = shown;
  const call = { tool, args, cwd, home, agentHome, companionFolder, backend, context };
  const byText = assess(call, policy, { dataFolder: config.dataFolder, page });
  if (!byEvidence || byText.blockedBy) return byText;
  const { rules, isBlocked, ...judged } = byEvidence;
  const findings = shown.findings.filter(({ rule }) => rules.includes(rule));
  const blockedBy = isBlocked ? findings[0] : undefined;
  return { ...byText, ...judged, findings, blockedBy, irreversible: shown.irreversible };
}
