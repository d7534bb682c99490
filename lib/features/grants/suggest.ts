import type { Suggestion } from "@/lib/core/api/grants";
import { mapInTurns } from "@/lib/services/in-turns";
import { fitGrants } from "@/lib/core/grants/narrow";
import { scopeInWords } from "@/lib/core/grants/scope";
import { groupBy } from "@/lib/core/group";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import type { Page } from "@/lib/services/db/pages";
import {
  APPROVED_STATES,
  groupCalls,
  loadPastCalls,
  needsPerson,
  wouldMatch,
  type PastCall,
} from "./past-calls";

const FEWEST_CALLS = 2;
const MOST_SUGGESTIONS = 50;

/** The narrowest grants that would each have released two or more of these calls, for one agent at a time. */
export async function suggestFor(calls: PastCall[]): Promise<Suggestion[]> {
  const open = calls.filter((call) => call.grantable && needsPerson(call));
  const byAgent = [...groupBy(open, ({ agentId }) => agentId).values()];
  const fitted = await mapInTurns(byAgent, (own) =>
    fitGrants(mapInTurns, own, ({ destructive }) => !destructive, FEWEST_CALLS),
  );
  return fitted
    .flat()
    .map(({ coverage, calls }) => {
      const { agentId, agent } = calls[0]!;
      const contexts = [...new Set(calls.map(({ context }) => context ?? "unstated"))];
      const subagents = calls.some(({ parentSession }) => typeof parentSession === "string");
      const terms = { ...coverage, agentId, contexts, subagents };
      return {
        ...terms,
        agent,
        scope: scopeInWords({ ...terms, session: null }),
        calls: calls.length,
        lastAt: new Date(Math.max(...calls.map(({ at }) => at.getTime()))).toISOString(),
        destructive: calls.some(({ destructive }) => destructive),
        examples: groupCalls(calls, 3),
      };
    })
    .sort((a, b) => b.calls - a.calls);
}

/** From what people approved in the last 90 days. Nothing destructive, and nothing that anyone rejected. */
export async function listSuggestions(actor: Actor): Promise<Page<Suggestion>> {
  requireAbility(actor, "read");
  const approved = await loadPastCalls({ deciderKind: "person", state: { in: APPROVED_STATES } });
  const regretted = await loadPastCalls({ state: { in: ["rejected", "undone"] } });
  const items = (await suggestFor(approved.filter(({ destructive }) => !destructive))).filter(
    (suggestion) => !regretted.some(wouldMatch({ ...suggestion, session: null })),
  );
  return { items: items.slice(0, MOST_SUGGESTIONS), next: null };
}
