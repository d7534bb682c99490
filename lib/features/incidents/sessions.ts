import type { AffectedSession } from "@/lib/core/api/incidents";
import { effectOf } from "@/lib/core/incidents/effects";
import { secondsAfter } from "@/lib/core/time";
import { countOf, groupDigits } from "@/lib/core/text/words";
import { databaseNow, db } from "@/lib/services/db/client";
import { callsThatRan, MOST_CALLS, toSeen } from "./calls";
import type { Load } from "./loads";

const MOST_SESSIONS = 200;
/** Nothing says when a chat is over, and it keeps the skill's text until then. A run with nobody present just ends. */
const QUIET_SECONDS = { chat: 3600, run: 600 };

interface Activity {
  agentId: string;
  session: string;
  lastAt: Date;
  unattended: boolean;
  endedAt: Date | null;
}

const keyOf = (agentId: string, session: string | null): string => `${agentId} ${session}`;
const timeOf = ({ at, startedAt }: Load): number => Number(at ?? startedAt);

async function activityOf(names: string[]): Promise<Map<string, Activity>> {
  const rows = await db().$queryRaw<Activity[]>`
    SELECT a.*, e.at AS "endedAt" FROM (
      SELECT "agentId", session, max("createdAt") AS "lastAt", coalesce(bool_or(context <> 'interactive'), false) AS unattended
      FROM "Action" WHERE session = ANY (${names}::text[]) AND kind = 'tool_call' GROUP BY 1, 2
    ) a LEFT JOIN "RunEnd" e USING ("agentId", session)`;
  return new Map(rows.map((row) => [keyOf(row.agentId, row.session), row]));
}

function isLive(load: Load, activity: Activity | undefined, now: Date): boolean {
  const lastAt = activity?.lastAt ?? new Date(timeOf(load));
  if (load.how !== "cron" && !activity?.unattended) return secondsAfter(lastAt, QUIET_SECONDS.chat) > now;
  return !(activity?.endedAt && activity.endedAt >= lastAt) && secondsAfter(lastAt, QUIET_SECONDS.run) > now;
}

/** Each session that loaded the skill since it went bad, newest first, with what it and its subagents did next. */
export async function sessionsOf(
  loads: Load[],
  since: Date,
): Promise<{ sessions: AffectedSession[]; limits: string[] }> {
  const now = await databaseNow();
  const activities = await activityOf([...new Set(loads.flatMap(({ session }) => session ?? []))]);
  let undated = 0;
  const affected = [...Map.groupBy(loads, ({ agentId, session }) => keyOf(agentId, session))]
    .flatMap(([key, signs]) => {
      const activity = activities.get(key);
      const counts = signs.filter(
        (sign) => timeOf(sign) >= Number(since) || (!sign.at && activity && activity.lastAt >= since),
      );
      // A command has no time, and may have come before the call that the gate saw.
      const first = counts.filter(({ at, how }) => at || how !== "tool" || counts.length === 1);
      if (first.length === 0 && signs.some(({ at }) => !at)) undated++;
      return first.sort((a, b) => timeOf(a) - timeOf(b)).slice(0, 1);
    })
    .sort((a, b) => timeOf(b) - timeOf(a));

  const listed = affected.slice(0, MOST_SESSIONS);
  const names = listed.flatMap(({ session }) => session ?? []);
  const ran = await callsThatRan({
    OR: [{ session: { in: names } }, { parentSession: { in: names } }],
    createdAt: { gte: since },
    score: { gt: 0 },
  });
  const effects = ran.flatMap(({ action, call }) => {
    const effect = call ? effectOf(call) : "ran";
    return effect ? [{ action, effect }] : [];
  });
  const sessions = listed.map((load): AffectedSession => {
    const { agentId, agent, session, how, at } = load;
    const activity = activities.get(keyOf(agentId, session));
    const calls = effects
      .filter(
        ({ action }) =>
          action.agentId === agentId &&
          session !== null &&
          [action.session, action.parentSession].includes(session),
      )
      .filter(({ action }) => !at || how === "cron" || action.createdAt >= at)
      .map(({ action, effect }) => ({ ...toSeen(action), effect }));
    const times = { loadedAt: at?.toISOString() ?? null, lastSeenAt: activity?.lastAt.toISOString() ?? null };
    return { agent, session, how, ...times, live: isLive(load, activity, now), calls };
  });
  const limits = [
    affected.length > listed.length &&
      `These are the latest ${MOST_SESSIONS} of ${groupDigits(affected.length)} sessions.`,
    ran.length === MOST_CALLS &&
      `Only their latest ${groupDigits(MOST_CALLS)} calls are listed. Each session's timeline has the rest.`,
    undated > 0 &&
      `Left out: ${countOf(undated, "session")} that began earlier, loaded the skill at an unknown time, and made no call since.`,
  ];
  return { sessions, limits: limits.filter((limit) => limit !== false) };
}
