import { assessPosture, type PostureFinding } from "@/lib/core/hermes/posture/assess";
import type { Baseline } from "@/lib/core/hermes/posture/baselines";
import type { Explained } from "@/lib/core/hermes/posture/check-gate";
import { hookAgentOf } from "@/lib/core/agents/all";
import type { Policy } from "@/lib/core/policy";
import { Refusal } from "@/lib/core/refusal";
import type { Severity } from "@/lib/core/risk/types";
import { DAY_SECONDS, secondsAfter } from "@/lib/core/time";
import { isOnline } from "@/lib/profiles/profile";
import type { Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import { currentPolicy } from "@/lib/services/policies";
import { type AgentRow, listAgents } from "../agents/list";
import { type ListChange, recentChanges } from "../allowlist/overview";
import { type Bypass, consoleBypasses, fileBypasses } from "./bypasses";
import { FIX_TOOL } from "./fix";
import { hookBypass, hookWording } from "./hook-agents";
import { countLifecycle, type LifecycleCounts } from "./lifecycle";
import { type ProfileWithPosture, readSetup } from "./profile";

const MOST_LOOSENINGS = 200;

export interface FindingRow extends Omit<PostureFinding, "fix"> {
  /** Null when an edit to config.yaml fixes it. */
  manual: { step: string; command?: string } | null;
}

export interface LooseningRow {
  id: string;
  what: string;
  outside: boolean;
  actionId: string | null;
  at: string;
  times: number;
}

export interface ProfileView {
  id: string;
  baseline: Baseline;
  online: boolean;
  lastSeenAt: string | null;
  /** Whether its config.yaml has been checked. */
  checked: boolean;
  version: string | undefined;
  reviewed: { at: string; by: string | null } | null;
  loosenings: LooseningRow[];
  fixes: ListChange[];
}

export interface AgentPosture {
  agent: AgentRow;
  /** Null for an agent that no companion reports. */
  profile: ProfileView | null;
  findings: FindingRow[];
  explained: Explained[];
  bypasses: Bypass[];
  lifecycle: LifecycleCounts;
}

export interface AgentSummary extends AgentRow {
  findings: Partial<Record<Severity, number>>;
  checked: boolean;
  loosened: number;
  bypasses: number;
}

export interface AgentsOverview {
  agents: AgentSummary[];
  lifecycle: LifecycleCounts;
}

type Judged = Pick<AgentPosture, "findings" | "explained" | "bypasses"> &
  Pick<ProfileView, "checked" | "version">;

async function judge(
  agent: AgentRow,
  profile: ProfileWithPosture | undefined,
  policy: Policy,
  now: Date,
): Promise<Judged> {
  const setup = profile && (await readSetup(profile));
  const isConnected = agent.protection !== "disconnected" && agent.protection !== "not_connected";
  const daysSilent =
    agent.lastCallAt === null ? 0 : (now.getTime() - Date.parse(agent.lastCallAt)) / 1000 / DAY_SECONDS;
  const unprovedSince = agent.awaitsCall?.since;
  const { findings, explained, bypasses } = assessPosture({
    ...(setup ?? { read: undefined, facts: {}, baseline: "laptop" }),
    running: isConnected ? { ...agent, daysSilent, unprovedSince } : undefined,
  });
  const hooked = hookAgentOf(agent.adapter);
  return {
    checked: setup?.read !== undefined && !setup.facts.configWithheld,
    version: setup?.version,
    findings: findings.map(({ fix, ...finding }) => ({
      ...finding,
      manual: "step" in fix ? fix : null,
      ...(hooked && hookWording(hooked, finding.rule, unprovedSince)),
    })),
    explained,
    bypasses: [
      ...(isConnected ? await consoleBypasses(agent, policy) : []),
      ...(profile && setup ? await fileBypasses(profile.id, setup) : []),
      ...bypasses.map((bypass) => ({ ...bypass, where: "agent" as const })),
      ...(hooked && isConnected ? [hookBypass(hooked)] : []),
    ],
  };
}

export async function readAgentsOverview(actor: Actor): Promise<AgentsOverview> {
  const rows = await listAgents(actor);
  const [{ policy }, now] = [await currentPolicy(), await databaseNow()];
  const profiles = await db().profile.findMany({
    where: { undoOnly: false },
    include: { posture: { include: { _count: { select: { loosenings: true } } } } },
  });
  const agents: AgentSummary[] = [];
  for (const agent of rows) {
    const profile = profiles.find(({ agentId }) => agentId === agent.id);
    const { findings, bypasses, checked } = await judge(agent, profile, policy, now);
    const counts: AgentSummary["findings"] = {};
    for (const { severity } of findings) counts[severity] = (counts[severity] ?? 0) + 1;
    const loosened = profile?.posture?._count.loosenings ?? 0;
    agents.push({ ...agent, findings: counts, checked, loosened, bypasses: bypasses.length });
  }
  return { agents, lifecycle: await countLifecycle() };
}

async function unreviewed(profileId: string): Promise<LooseningRow[]> {
  const rows = await db().loosening.findMany({
    where: { profileId },
    orderBy: [{ at: "desc" }, { what: "asc" }],
    omit: { profileId: true },
    take: MOST_LOOSENINGS,
  });
  return rows.map((row) => ({ ...row, at: row.at.toISOString() }));
}

export async function readAgentPosture(actor: Actor, agentId: string): Promise<AgentPosture> {
  const agent = (await listAgents(actor)).find(({ id }) => id === agentId);
  if (!agent) throw new Refusal("not_found", "There is no such agent.");
  const [{ policy }, now] = [await currentPolicy(), await databaseNow()];
  const profile = await db().profile.findFirst({
    where: { agentId, undoOnly: false },
    include: { posture: true, host: true },
  });
  const { checked, version, ...judged } = await judge(agent, profile ?? undefined, policy, now);
  const posture = profile?.posture;
  return {
    agent,
    ...judged,
    lifecycle: await countLifecycle(agentId),
    profile: profile && {
      id: profile.id,
      baseline: posture?.baseline ?? "laptop",
      online: isOnline(profile.host, now),
      lastSeenAt: profile.host.lastSeenAt?.toISOString() ?? null,
      checked,
      version,
      reviewed: posture?.reviewedAt ? { at: posture.reviewedAt.toISOString(), by: posture.reviewedBy } : null,
      loosenings: await unreviewed(profile.id),
      fixes: await recentChanges({ agentId, tool: FIX_TOOL }, [
        { createdAt: { gte: secondsAfter(now, -DAY_SECONDS) } },
      ]),
    },
  };
}
