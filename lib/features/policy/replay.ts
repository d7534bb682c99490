import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { assessAgain } from "@/lib/actions/assess-again";
import { eachShown, type Shown } from "@/lib/actions/shown";
import { findingsOf } from "@/lib/core/conduct/lapses";
import type { Verdict } from "@/lib/core/gate/lifecycle";
import { rule, type Ruling } from "@/lib/core/gate/order";
import { entryFor, modeFor, type Policy } from "@/lib/core/policy";
import { parseOrRefuse } from "@/lib/core/refusal";
import { canBeStaged } from "@/lib/profiles/staged-origin";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { currentPolicy } from "@/lib/services/policies";
import { compileOrRefuse } from "./save";

const RECENT_CALLS = 2000;

const MOST_CHANGES = 100;
const LACKS_RECORD =
  "Its score needs the record as it was then, which a replay lacks, so it counts as held here.";

export interface ReplayChange {
  /** The latest of the calls that change in this way. */
  id: string;
  headline: string;
  agent: string;
  from: Verdict;
  to: Verdict;
  why: string | null;
  calls: number;
}

export interface PolicyReplay {
  replayed: number;
  before: Record<Verdict, number>;
  after: Record<Verdict, number>;
  changed: number;
  loosened: number;
  /** Calls counted as held under either version, because its score needs the record as it was, which is not kept. */
  needRecord: number;
  /** Calls that were judged by files on the agent's machine, which are not kept. The draft is tried on their text alone. */
  needEvidence: number;
  /** Loosenings first, since those are the ones to be sure of. */
  changes: ReplayChange[];
}

const STRICTNESS: Record<Verdict, number> = { allow: 0, hold: 1, block: 2 };

function needsRecord(policy: Policy, tool: string): boolean {
  const { score, inspect } = entryFor(policy, tool) ?? {};
  return inspect !== undefined && typeof score === "function" && score.uses.before;
}

function judge(policy: Policy, agent: string, tool: string, shown: Shown): Ruling {
  const { lapses = [], context, willStage } = shown;
  const assessment = assessAgain(tool, shown, policy);
  return rule(assessment, {
    mode: modeFor(policy, agent),
    headless: policy.headless,
    context,
    lapses: findingsOf(assessment.readOnly ? [] : lapses, policy),
    willStage: willStage && canBeStaged(tool),
  });
}

/**
 * Judges recent calls under the policy in force and under a draft. Both are judged afresh, from the masked
 * record, so that a freeze, a rate limit or a model at the time does not pass for an effect of the draft.
 */
export async function replayDraft(actor: Actor, text: unknown): Promise<PolicyReplay> {
  requireAbility(actor, "secure");
  const draft = compileOrRefuse(parseOrRefuse(z.string(), text));
  const { policy } = await currentPolicy();
  const actions = await db().action.findMany({
    where: { kind: "tool_call" },
    select: {
      id: true,
      kind: true,
      tool: true,
      headline: true,
      shownLength: true,
      agent: { select: { name: true } },
    },
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take: RECENT_CALLS,
  });

  const before = { allow: 0, hold: 0, block: 0 };
  const after = { ...before };
  let [needRecord, needEvidence] = [0, 0];
  const changes = new Map<string, ReplayChange>();
  for await (const [{ id, tool, headline, agent }, shown] of eachShown(actions)) {
    const from = judge(policy, agent.name, tool, shown).verdict;
    const { verdict: to, reason, findings } = judge(draft, agent.name, tool, shown);
    const lacksRecord =
      (from === "hold" && needsRecord(policy, tool)) || (to === "hold" && needsRecord(draft, tool));
    if (lacksRecord) needRecord++;
    if (shown.byEvidence ?? shown.scripts) needEvidence++;
    before[from]++;
    after[to]++;
    // Agents are waiting on this process meanwhile.
    await nextTurn();
    if (from === to) continue;
    const key = [agent.name, from, to, headline].join("\n");
    const change = changes.get(key) ?? {
      id,
      headline,
      agent: agent.name,
      from,
      to,
      why: lacksRecord ? LACKS_RECORD : (reason ?? findings[0]?.reason ?? null),
      calls: 0,
    };
    changes.set(key, { ...change, calls: change.calls + 1 });
  }

  const loosens = ({ from, to }: ReplayChange): boolean => STRICTNESS[to] < STRICTNESS[from];
  const callsIn = (list: ReplayChange[]): number => list.reduce((sum, { calls }) => sum + calls, 0);
  const all = [...changes.values()].sort((a, b) => Number(loosens(b)) - Number(loosens(a)));
  return {
    replayed: actions.length,
    before,
    after,
    changed: callsIn(all),
    loosened: callsIn(all.filter(loosens)),
    needRecord,
    needEvidence,
    changes: all.slice(0, MOST_CHANGES),
  };
}
