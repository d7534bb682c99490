import type { GrantPreview } from "@/lib/core/api/grants";
import { readDraft } from "@/lib/core/grants/draft";
import { explainWildcards, grantWarnings } from "@/lib/core/grants/explain";
import { mapInTurns } from "@/lib/services/in-turns";
import { narrowerPatterns } from "@/lib/core/grants/narrow";
import { scopeInWords, SHELL_TOOL } from "@/lib/core/grants/scope";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { groupCalls, loadPastCalls, needsPerson, wouldRelease, type PastCall } from "./past-calls";
import { reviewedCalls } from "./reviewed";

const ROUTINE_RULES = ["low_score", "mode_observe"];
const MOST_ROUTINE_CALLS = 500;
const MOST_EXAMPLES = 30;

/** Holds a draft against past calls, judged by today's policy. It changes nothing. */
export async function previewGrant(actor: Actor, input: unknown): Promise<GrantPreview> {
  requireAbility(actor, "secure");
  const draft = readDraft(input);
  const about = {
    agentId: draft.agentId ?? undefined,
    tool: draft.tool.includes("*") ? { not: SHELL_TOOL } : draft.tool,
  };
  // Read apart, so that a flood of routine calls cannot push the risky ones out of view.
  const calls = [
    ...(await loadPastCalls({ ...about, rule: { notIn: ROUTINE_RULES } })),
    ...(await loadPastCalls({ ...about, rule: { in: ROUTINE_RULES } }, MOST_ROUTINE_CALLS)),
  ];
  const latest = await reviewedCalls(draft);
  const reviewed = latest.map(({ scriptsRun }) => scriptsRun!.digest!);
  const isCovered = await mapInTurns(calls, wouldRelease({ ...draft, reviewed }));
  const covered = calls.filter((_call, index) => isCovered[index]);
  const newly = covered.filter(needsPerson);
  const isUnwanted = ({ destructive, rejected }: PastCall): boolean => destructive || rejected;
  const wanted = covered.filter((call) => !isUnwanted(call));
  return {
    scope: scopeInWords(draft),
    wildcards: explainWildcards(draft),
    warnings: grantWarnings(draft),
    examined: calls.length,
    alreadyAllowed: covered.length - newly.length,
    newlyAllowed: newly.length,
    examples: groupCalls(newly, MOST_EXAMPLES),
    alsoCovered: groupCalls(
      covered.filter((call) => !call.readOnly && !needsPerson(call)),
      MOST_EXAMPLES,
    ),
    reviewed: latest.map(({ id, scripts }) => ({ id, scripts })),
    narrower: covered.some(isUnwanted)
      ? narrowerPatterns(draft.pattern ?? "", wanted, covered.filter(isUnwanted))
      : [],
  };
}
