import { setImmediate as nextTurn } from "node:timers/promises";
import { assessAgain } from "@/lib/actions/assess-again";
import { eachShown, type Shown } from "@/lib/actions/shown";
import type { CallGroup } from "@/lib/core/api/grants";
import { findingsOf } from "@/lib/core/conduct/lapses";
import type { Verdict } from "@/lib/core/gate/lifecycle";
import { rule } from "@/lib/core/gate/order";
import { compileCoverage, readCandidate, type CallToCover } from "@/lib/core/grants/cover";
import { isDestructive } from "@/lib/core/grants/destructive";
import { reachesCaller, type Audience, type Caller, type Coverage } from "@/lib/core/grants/scope";
import { coversScripts, hasRiskyLine, type ScriptsRun, type ScriptTerms } from "@/lib/core/grants/evidence";
import { groupBy } from "@/lib/core/group";
import { modeFor, type Policy } from "@/lib/core/policy";
import type { Finding } from "@/lib/core/risk/types";
import { oneLine } from "@/lib/core/text/escape";
import { secondsAfter } from "@/lib/core/time";
import { config } from "@/lib/services/config";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Prisma, State } from "@/lib/services/db/generated/client";
import { currentPolicy } from "@/lib/services/policies";
import { liveGrants } from "./live";

const HISTORY_DAYS = 90;
export const MOST_CALLS = 2000;

/** Where a call stands after a person's yes that nobody has taken back. */
export const APPROVED_STATES: State[] = ["approved", "released", "settled", "failed", "unknown"];

/** A call as it would be judged today, from its masked record, with the gate enforcing and no grants. */
interface Judged extends CallToCover {
  display: string;
  verdict: Verdict;
  /** The worst thing found. */
  finding: Finding | undefined;
  /** Nothing forbids it, it could be judged, and no live gate holds it. */
  grantable: boolean;
  readOnly: boolean;
  destructive: boolean;
}

export interface PastCall extends Judged, Caller {
  id: string;
  agent: string;
  at: Date;
  approved: boolean;
  rejected: boolean;
  /** The paths of those that were read. */
  scripts: string[];
  scriptsRun: ScriptsRun | undefined;
  /** A grant in force would release it. */
  granted: boolean;
}

function judge(policy: Policy, agent: string, tool: string, shown: Shown): Judged {
  const { args, cwd, home, agentHome, backend, context, display } = shown;
  const call = { tool, args, cwd, home, agentHome, backend, context };
  const assessment = assessAgain(tool, shown, policy);
  const mode = modeFor(policy, agent) === "manual" ? "manual" : "smart";
  const lapses = findingsOf(shown.lapses ?? [], policy);
  const { verdict, findings } = rule(assessment, { mode, headless: policy.headless, context, lapses });
  const candidate = readCandidate(call, policy, config.dataFolder);
  return {
    ...candidate,
    display: oneLine(candidate.shell ? display : assessment.headline, 300),
    verdict,
    finding: lapses.hold[0] ?? assessment.findings[0] ?? findings[0],
    grantable: !assessment.blockedBy && !assessment.failed && lapses.hold.length === 0,
    readOnly: assessment.readOnly,
    destructive: !assessment.readOnly && isDestructive(candidate, assessment),
  };
}

export function needsPerson({ verdict, granted }: PastCall): boolean {
  return verdict !== "allow" && !granted;
}

/** Tells whether a grant is about a past call, whatever its scripts held. Repeats share their parse, so each is matched once. */
export function wouldMatch(grant: Coverage & Audience): (past: PastCall) => boolean {
  const covers = compileCoverage(grant);
  const known = new Map<object, boolean>();
  return (past) => {
    if (!past.grantable || !reachesCaller(grant, past)) return false;
    if (!known.has(past.call)) known.set(past.call, covers(past));
    return known.get(past.call) === true;
  };
}

export function wouldRelease(grant: Coverage & Audience & ScriptTerms): (past: PastCall) => boolean {
  const matches = wouldMatch(grant);
  return (past) => matches(past) && (past.approved || coversScripts(grant, past.scriptsRun));
}

export async function historyStart(): Promise<Date> {
  return secondsAfter(await databaseNow(), -HISTORY_DAYS * 86_400);
}

/** The latest such calls of the last 90 days, the newest first. Those whose content was pruned are left out. */
export async function loadPastCalls(
  where: Prisma.ActionWhereInput,
  take: number = MOST_CALLS,
): Promise<PastCall[]> {
  const { policy } = await currentPolicy();
  const inForce = (await liveGrants(null)).filter(({ digest }) => digest === null).map(wouldRelease);
  const actions = await db().action.findMany({
    where: { kind: "tool_call", createdAt: { gte: await historyStart() }, AND: where },
    select: {
      id: true,
      kind: true,
      tool: true,
      state: true,
      digest: true,
      scriptsDigest: true,
      deciderKind: true,
      shownLength: true,
      createdAt: true,
      agentId: true,
      session: true,
      parentSession: true,
      agent: { select: { name: true } },
    },
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take,
  });

  const judgements = new Map<string, Judged>();
  const calls: PastCall[] = [];
  for await (const [action, shown] of eachShown(actions)) {
    if (!shown.display && Object.keys(shown.args).length === 0) continue;
    const { id, tool, state, digest, createdAt: at, agent, agentId, session, parentSession } = action;
    const key = `${digest} ${shown.context} ${shown.page} ${JSON.stringify([shown.lapses, shown.byEvidence])}`;
    const judged = judgements.get(key) ?? judge(policy, agent.name, tool, shown);
    judgements.set(key, judged);
    const caller = { agent: agent.name, agentId, session, parentSession, context: shown.context };
    const { scripts = [], findings } = shown;
    const scriptsRun =
      scripts.length > 0 ? { digest: action.scriptsDigest, isRisky: hasRiskyLine(findings) } : undefined;
    const approved = action.deciderKind === "person" && APPROVED_STATES.includes(state);
    const ending = { approved, rejected: state === "rejected", granted: false };
    const past = { ...judged, ...caller, ...ending, id, at, scripts, scriptsRun };
    calls.push({ ...past, granted: inForce.some((releases) => releases(past)) });
    // Agents are waiting on this process meanwhile.
    await nextTurn();
  }
  return calls;
}

/** Folds repeats, and puts first what a person would least want released. */
export function groupCalls(calls: PastCall[], most: number): CallGroup[] {
  const groups = [...groupBy(calls, ({ agent, display }) => `${agent}\n${display}`).values()].map((same) => {
    const { id, display, agent } = same[0]!;
    const any = (mark: "destructive" | "rejected"): boolean => same.some((call) => call[mark]);
    return {
      id,
      display,
      agent,
      calls: same.length,
      destructive: any("destructive"),
      rejected: any("rejected"),
    };
  });
  const weight = ({ rejected, destructive }: CallGroup): number => Number(rejected) + Number(destructive);
  return groups.sort((a, b) => weight(b) - weight(a) || b.calls - a.calls).slice(0, most);
}
