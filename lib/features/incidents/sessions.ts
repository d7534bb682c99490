import type { AffectedSession } from "@/lib/core/api/incidents";
import { effectOf } from "@/lib/core/incidents/effects";
import { groupBy } from "@/lib/core/group";
import { secondsAfter } from "@/lib/core/time";
import { groupDigits } from "@/lib/core/text/words";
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
const timeOf = ({ at, lastAt }: Load): number => Number(at ?? lastAt);

async function activityOf(names: string[]): Promise<Map<string, Activity>> {
  const rows = await db().$queryRaw<Activity[]>`
    SELECT a.*, e.at AS "endedAt" FROM (
      SELECT "agentId", session, max("createdAt") AS "lastAt", coalesce(bool_or(context <> 'interactive'), false) AS unattended
      FROM "Action" WHERE session = ANY (${names}::text[]) AND kind = 'tool_call' GROUP BY 1, 2
    ) a LEFT JOIN "RunEnd" e USING ("agentId", session)`;
  return new Map(rows.map((row) => [keyOf(row.agentId, row.session), row]));
}

/** The sign that reaches furthest back. A command has no time, and may have come before a call that the gate saw. */
function firstSign(signs: Load[], lastAt: Date, since: Date): Load | undefined {
  const isSeenAtGate = signs.some(({ at, how }) => at && how === "tool");
  return signs
    .filter(({ at, how }) => (at ? at >= since : lastAt >= since && !(how === "tool" && isSeenAtGate)))
    .sort((a, b) => Number(a.at) - Number(b.at))[0];
}

function isLive(load: Load, lastAt: Date, activity: Activity | undefined, now: Date): boolean {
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
  const affected = [...groupBy(loads, ({ agentId, session }) => keyOf(agentId, session))]
    .flatMap(([key, signs]) => {
      const times = [activities.get(key)?.lastAt, ...signs.flatMap(({ at, lastAt }) => [at, lastAt])];
      const lastAt = new Date(Math.max(...times.map((time) => Number(time ?? 0))));
      const first = firstSign(signs, lastAt, since);
      return first ? [{ ...first, lastAt }] : [];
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
    const { agentId, agent, session, how, at, lastAt } = load;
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
    const times = { loadedAt: at?.toISOString() ?? null, lastSeenAt: lastAt.toISOString() };
    return { agent, session, how, ...times, live: isLive(load, lastAt, activity, now), calls };
  });
  const limits = [
    affected.length > listed.length &&
      `These are the latest ${MOST_SESSIONS} of ${groupDigits(affected.length)} sessions.`,
    ran.length === MOST_CALLS &&
      `Only their latest ${groupDigits(MOST_CALLS)} calls are listed. Each session's timeline has the rest.`,
  ];
  return { sessions, limits: limits.filter((limit) => limit !== false) };
}
