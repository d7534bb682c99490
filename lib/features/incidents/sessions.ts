import { familiesOf } from "@/lib/actions/session-families";
import type { AffectedSession } from "@/lib/core/api/incidents";
import { groupBy } from "@/lib/core/group";
import { effectOf } from "@/lib/core/incidents/effects";
import { groupDigits } from "@/lib/core/text/words";
import { secondsAfter } from "@/lib/core/time";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Period } from "./bad-periods";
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

/** The sign of the bad text that reaches furthest back. One with no time may have come before a call that the gate saw. */
function firstSign(signs: Load[], lastAt: Date, periods: Period[]): Load | undefined {
  const overlaps = (start: Date, end: Date): boolean =>
    periods.some(({ from, until }) => end >= from && (!until || start <= until));
  const isSeenAtGate = signs.some(({ how, startedAt }) => how === "tool" && !startedAt);
  return signs
    .filter(({ at, how, startedAt }) =>
      at ? overlaps(at, at) : overlaps(startedAt!, lastAt) && !(how === "tool" && isSeenAtGate),
    )
    .sort((a, b) => Number(a.at) - Number(b.at))[0];
}

function isLive(load: Load, lastAt: Date, activity: Activity | undefined, now: Date): boolean {
  if (load.how !== "cron" && !activity?.unattended) return secondsAfter(lastAt, QUIET_SECONDS.chat) > now;
  return !(activity?.endedAt && activity.endedAt >= lastAt) && secondsAfter(lastAt, QUIET_SECONDS.run) > now;
}

/** Each session that loaded the skill while it was bad, newest first, with what it and its subagents did next. */
export async function sessionsOf(
  loads: Load[],
  since: Date,
  periodsOf: (agentId: string) => Period[],
): Promise<{ sessions: AffectedSession[]; limits: string[] }> {
  const now = await databaseNow();
  const families = new Map<string, (root: string) => string[]>();
  for (const [agentId, own] of groupBy(loads, (load) => load.agentId))
    families.set(
      agentId,
      await familiesOf(agentId, [...new Set(own.flatMap(({ session }) => session ?? []))]),
    );
  const familyOf = ({ agentId, session }: Load): string[] =>
    session === null ? [] : families.get(agentId)!(session);
  const activities = await activityOf([...new Set(loads.flatMap(familyOf))]);
  const affected = [...groupBy(loads, ({ agentId, session }) => keyOf(agentId, session)).values()]
    .flatMap((signs) => {
      const { agentId } = signs[0]!;
      const times = [
        ...familyOf(signs[0]!).map((session) => activities.get(keyOf(agentId, session))?.lastAt),
        ...signs.flatMap(({ at, lastAt }) => [at, lastAt]),
      ];
      const lastAt = new Date(Math.max(...times.map((time) => Number(time ?? 0))));
      const first = firstSign(signs, lastAt, periodsOf(agentId));
      return first ? [{ ...first, lastAt }] : [];
    })
    .sort((a, b) => timeOf(b) - timeOf(a));

  const listed = affected.slice(0, MOST_SESSIONS);
  const later = { createdAt: { gte: since }, score: { gt: 0 } };
  const ran = await callsThatRan({ session: { in: [...new Set(listed.flatMap(familyOf))] }, ...later });
  const agentId = { in: listed.map((load) => load.agentId) };
  const strays = await callsThatRan({ agentId, OR: [{ parentSession: "" }, { session: null }], ...later }, 1);
  const effects = ran.flatMap(({ action, call }) => {
    const effect = call ? effectOf(call) : "ran";
    return effect ? [{ action, effect }] : [];
  });
  const sessions = listed.map((load): AffectedSession => {
    const { agentId, agent, session, how, at, lastAt } = load;
    const activity = activities.get(keyOf(agentId, session));
    const family = new Set(familyOf(load));
    const calls = effects
      .filter(({ action }) => action.agentId === agentId && family.has(action.session!))
      .filter(({ action }) => !at || how === "cron" || (action.holdEndedAt ?? action.createdAt) >= at)
      .map(({ action, effect }) => ({
        ...toSeen(action),
        effect,
        subagent: action.session === session ? undefined : action.session!,
      }));
    const times = { loadedAt: at?.toISOString() ?? null, lastSeenAt: lastAt.toISOString() };
    const subagents = [...family].slice(1);
    return { agent, session, how, ...times, live: isLive(load, lastAt, activity, now), subagents, calls };
  });
  const limits = [
    affected.length > listed.length &&
      `These are the latest ${MOST_SESSIONS} of ${groupDigits(affected.length)} sessions.`,
    ran.length === MOST_CALLS &&
      `Only their latest ${groupDigits(MOST_CALLS)} calls are listed. Each session's timeline has the rest.`,
    strays.length > 0 &&
      "Some calls named no session, or came from a subagent whose parent is not known. They may belong to these sessions: read History.",
  ];
  return { sessions, limits: limits.filter((limit) => limit !== false) };
}
