import type { Period } from "@/lib/core/api/history";
import type { ConductRule } from "@/lib/core/conduct/types";
import { DAY_SECONDS, secondsAfter } from "@/lib/core/time";
import type { Tx } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import type { Counts } from "./stored";

const MOST_BARS = 53;

export interface Share {
  sessions: number;
  affected: number;
}

export interface AgentTrend extends Share {
  agent: string;
  counts: Counts;
  /** Each begins on this UTC day. */
  bars: (Share & { day: string })[];
}

export const SESSIONS = Prisma.sql`"ConductSession" s
  JOIN "Profile" p ON p.id = s."profileId" JOIN "Agent" a ON a.id = p."agentId"`;

/** `where` is a condition on `SESSIONS` that keeps within the period. */
export async function readTrends(
  tx: Tx,
  { from, to }: Required<Period>,
  where: Prisma.Sql,
): Promise<{ daysPerBar: number; agents: AgentTrend[] }> {
  const days = Math.ceil((to.getTime() - from.getTime()) / 1000 / DAY_SECONDS);
  const daysPerBar = days <= MOST_BARS ? 1 : 7 * Math.ceil(days / 7 / MOST_BARS);
  const shares = await tx.$queryRaw<(Share & { agent: string; bar: number })[]>`
    SELECT a.name AS agent,
      floor(extract(epoch FROM s."activeAt" - ${from}::timestamptz) / ${daysPerBar * DAY_SECONDS}::bigint)::int AS bar,
      count(*)::int AS sessions, count(*) FILTER (WHERE s.findings > 0)::int AS affected
    FROM ${SESSIONS} WHERE ${where} GROUP BY 1, 2 ORDER BY 1`;
  const kinds = await tx.$queryRaw<{ agent: string; rule: ConductRule; count: number }[]>`
    SELECT a.name AS agent, kind.key AS rule, sum(kind.value::int)::float8 AS count
    FROM ${SESSIONS}, jsonb_each_text(s.counts) AS kind WHERE ${where} AND s.findings > 0 GROUP BY 1, 2`;

  const agents = new Map<string, AgentTrend>();
  const emptyBars = (): AgentTrend["bars"] =>
    Array.from({ length: Math.ceil(days / daysPerBar) }, (_, bar) => ({
      day: secondsAfter(from, bar * daysPerBar * DAY_SECONDS)
        .toISOString()
        .slice(0, 10),
      sessions: 0,
      affected: 0,
    }));
  for (const { agent, bar, sessions, affected } of shares) {
    const trend = agents.get(agent) ?? { agent, sessions: 0, affected: 0, counts: {}, bars: emptyBars() };
    agents.set(agent, trend);
    trend.sessions += sessions;
    trend.affected += affected;
    Object.assign(trend.bars[bar]!, { sessions, affected });
  }
  for (const { agent, rule, count } of kinds) {
    const trend = agents.get(agent);
    if (trend) trend.counts[rule] = count;
  }
  return { daysPerBar, agents: [...agents.values()] };
}
