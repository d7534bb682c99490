import { conductFilterSchema, type HistoryProblem } from "@/lib/core/api/conduct";
import { isOnline } from "@/lib/profiles/profile";
import { type Actor, requireAbility } from "@/lib/services/auth/actor";
import { databaseNow, type Tx } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { planAfresh } from "@/lib/services/db/plan-afresh";
import { agentNamed, allOf, during, PAGE_SIZE, readFilter } from "../history/filtering";
import { periodAsFilter, readPeriod } from "../history/period";
import type { Counts } from "./stored";
import { type AgentTrend, readTrends, SESSIONS } from "./trends";

export interface SessionRow {
  id: string;
  agent: string;
  session: string;
  activeAt: string;
  turns: number;
  counts: Counts;
}

export interface FeedRow {
  agent: string;
  online: boolean;
  /** Its host has no token left, so it is away on purpose. */
  disconnected: boolean;
  /** Null while its first audit runs. */
  auditedAt: string | null;
  /** Of its latest session in any period. */
  lastActiveAt: string | null;
  problems: HistoryProblem[];
}

export interface ConductOverview {
  today: string;
  period: { from: string; to: string };
  daysPerBar: number;
  feeds: FeedRow[];
  agents: AgentTrend[];
  /** Those with findings, the last active first. */
  items: SessionRow[];
  next: string | null;
}

type RawFeed = Pick<FeedRow, "agent" | "disconnected" | "problems"> &
  Record<"lastSeenAt" | "auditedAt" | "lastActiveAt", Date | null>;

async function readFeeds(tx: Tx, ofAgent: Prisma.Sql, now: Date): Promise<FeedRow[]> {
  const feeds = await tx.$queryRaw<RawFeed[]>`
    SELECT a.name AS agent, h."lastSeenAt", f."auditedAt", f.problems,
      NOT EXISTS (SELECT FROM "Token" WHERE "hostId" = h.id AND "revokedAt" IS NULL) AS disconnected,
      (SELECT max("activeAt") FROM "ConductSession" WHERE "profileId" = p.id) AS "lastActiveAt"
    FROM "ConductFeed" f JOIN "Profile" p ON p.id = f."profileId"
      JOIN "Agent" a ON a.id = p."agentId" JOIN "Host" h ON h.id = p."hostId"
    WHERE ${ofAgent} ORDER BY a.name`;
  return feeds.map((feed) => ({
    agent: feed.agent,
    online: isOnline(feed, now),
    disconnected: feed.disconnected,
    auditedAt: feed.auditedAt?.toISOString() ?? null,
    lastActiveAt: feed.lastActiveAt?.toISOString() ?? null,
    problems: feed.problems,
  }));
}

/** The kind of finding narrows the list only, so that the trends always count the same thing. */
export async function readConduct(actor: Actor, input: unknown): Promise<ConductOverview> {
  requireAbility(actor, "read");
  const { from, to, agent, rule, cursor } = readFilter(conductFilterSchema, input);
  const [period, agentId, now] = [
    await readPeriod({ from, to }),
    await agentNamed(agent),
    await databaseNow(),
  ];
  const ofAgent = allOf([agentId && Prisma.sql`a.id = ${agentId}::uuid`]);
  const listed = allOf([
    ofAgent,
    during('s."activeAt"', "s.id", { ...period, cursor }),
    rule && Prisma.sql`jsonb_exists(s.counts, ${rule})`,
  ]);
  return planAfresh(async (tx) => {
    const found = await tx.$queryRaw<(Omit<SessionRow, "activeAt"> & { activeAt: Date })[]>`
      SELECT s.id, a.name AS agent, s.session, s."activeAt", s.turns, s.counts FROM ${SESSIONS}
      WHERE s.findings > 0 AND ${listed} ORDER BY s."activeAt" DESC, s.id DESC LIMIT ${PAGE_SIZE + 1}`;
    const last = found.length > PAGE_SIZE ? found[PAGE_SIZE - 1] : undefined;
    return {
      today: now.toISOString().slice(0, 10),
      period: periodAsFilter(period),
      feeds: await readFeeds(tx, ofAgent, now),
      ...(await readTrends(tx, period, allOf([ofAgent, during('s."activeAt"', "s.id", period)]))),
      items: found.slice(0, PAGE_SIZE).map((row) => ({ ...row, activeAt: row.activeAt.toISOString() })),
      next: last ? `${last.activeAt.getTime()}_${last.id}` : null,
    };
  });
}
