// Which content of a script counts as reviewed: what a grant's maker had before them, and what a person approved since.
import type { GrantDraft } from "@/lib/core/grants/draft";
import type { Audience, Coverage } from "@/lib/core/grants/scope";
import { Refusal } from "@/lib/core/refusal";
import { mapInTurns } from "@/lib/services/in-turns";
import { APPROVED_STATES, loadPastCalls, type PastCall, wouldMatch } from "./past-calls";

const MOST_REVIEWED = 100;
const MOST_DECISIONS = 20;

/** Of the past calls that a draft matches, the latest to run each set of scripts, unless that content was rejected. */
export async function reviewedCalls(draft: GrantDraft): Promise<PastCall[]> {
  const { scripts, agentId, tool, reviewedIn } = draft;
  if (scripts === "any") return [];
  const where = { agentId: agentId ?? undefined, tool, scriptsDigest: { not: null } };
  const past = await loadPastCalls({ ...where, id: reviewedIn && { in: reviewedIn } });
  const matches = await mapInTurns(past, wouldMatch(draft));
  const calls = past.filter(({ scriptsRun }, index) => matches[index] && scriptsRun?.digest);
  const stray = reviewedIn?.find((id) => !calls.some((call) => call.id === id));
  if (stray)
    throw new Refusal("invalid", `reviewedIn: ${stray} is not a call of a script that this grant matches.`);
  const rejected = new Set(calls.flatMap((call) => (call.rejected ? call.scriptsRun!.digest : [])));
  const latest = new Map(calls.toReversed().map((call) => [call.scripts.join("\n"), call]));
  return [...latest.values()]
    .filter(({ scriptsRun }) => !rejected.has(scriptsRun!.digest))
    .slice(-MOST_REVIEWED);
}

/** Whether the last person to decide about this content, in a call that the grant matches, approved it. */
export async function wasApproved(grant: Coverage & Audience, scriptsDigest: string): Promise<boolean> {
  const state = { in: [...APPROVED_STATES, "rejected" as const, "undone" as const] };
  const decided = await loadPastCalls({ scriptsDigest, deciderKind: "person", state }, MOST_DECISIONS);
  return decided.find(wouldMatch(grant))?.approved === true;
}
