import type { Suggestion } from "@/lib/core/api/grants";
import { groupBy } from "@/lib/core/group";
import { modeFor } from "@/lib/core/policy";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { currentPolicy } from "@/lib/services/policies";
import { historyStart, loadPastCalls, MOST_CALLS, type PastCall } from "../grants/past-calls";
import { suggestFor } from "../grants/suggest";
import { findAgent } from "./mode";

const MOST_GRANTS = 8;

export interface RuleCount {
  rule: string;
  calls: number;
  /** The latest of them. */
  example: { id: string; display: string };
}

export interface ObserveReport {
  agent: { id: string; name: string };
  observing: boolean;
  /** When its first and last observed calls were made. */
  period: { from: string; to: string } | null;
  calls: number;
  /** Would have waited for a person. */
  prompts: number;
  /** Would have been blocked, because nobody was present. */
  refused: number;
  /** Would have been either, but for a grant that is now in force. */
  granted: number;
  /** Set when there were too many risky calls to go through: the figures are about this many of the latest. */
  limitedTo: number | null;
  rules: RuleCount[];
  grants: Suggestion[];
}

function countByRule(calls: PastCall[]): RuleCount[] {
  return [...groupBy(calls, ({ finding }) => finding?.rule ?? "high_score")]
    .map(([rule, same]) => ({
      rule,
      calls: same.length,
      example: { id: same[0]!.id, display: same[0]!.display },
    }))
    .sort((a, b) => b.calls - a.calls);
}

/** What enforcing today's policy would have done with the calls that an agent made in observe mode. */
export async function readObserveReport(actor: Actor, agentId: string): Promise<ObserveReport> {
  requireAbility(actor, "read");
  const agent = await findAgent(db(), agentId);
  const { policy } = await currentPolicy();
  const observed = { agentId, createdAt: { gte: await historyStart() } };
  const { _count, _min, _max } = await db().action.aggregate({
    where: { ...observed, rule: { in: ["observed_hold", "mode_observe"] } },
    _count: true,
    _min: { createdAt: true },
    _max: { createdAt: true },
  });
  const flagged = await loadPastCalls({ agentId, rule: "observed_hold" });
  const risky = flagged.filter(({ verdict }) => verdict !== "allow");
  const stopped = risky.filter(({ granted }) => !granted);
  const prompts = stopped.filter(({ verdict }) => verdict === "hold").length;
  return {
    agent,
    observing: modeFor(policy, agent.name) === "observe",
    period: _min.createdAt &&
      _max.createdAt && { from: _min.createdAt.toISOString(), to: _max.createdAt.toISOString() },
    calls: _count,
    prompts,
    refused: stopped.length - prompts,
    granted: risky.length - stopped.length,
    limitedTo: flagged.length === MOST_CALLS ? MOST_CALLS : null,
    rules: countByRule(stopped),
    grants: (await suggestFor(stopped)).slice(0, MOST_GRANTS),
  };
}

/** The agents that are in observe mode now. */
export async function observedAgents(): Promise<{ id: string; name: string }[]> {
  const { policy } = await currentPolicy();
  const agents = await db().agent.findMany({ select: { id: true, name: true }, orderBy: { name: "asc" } });
  return agents.filter(({ name }) => modeFor(policy, name) === "observe");
}

export async function listObservedAgents(actor: Actor): Promise<{ id: string; name: string }[]> {
  requireAbility(actor, "read");
  return observedAgents();
}
