import type { SkillLoad } from "@/lib/core/api/companion-jobs";
import type { AffectedSession } from "@/lib/core/api/incidents";
import { refersToSkill } from "@/lib/core/risk/quarantine";
import { groupDigits, inWords } from "@/lib/core/text/words";
import { secondsAfter } from "@/lib/core/time";
import { db } from "@/lib/services/db/client";
import type { IncidentStep } from "@/lib/services/db/generated/client";
import { unsealJson } from "@/lib/services/keys";
import type { Period } from "./bad-periods";
import { MOST_CALLS, type SkillUse } from "./calls";
import { entriesOf, type Mount } from "./mounts";
import { liftOf, type PlannedStep } from "./steps/step";

const MOST = groupDigits(MOST_CALLS);
/** The companion takes a moment to search, and a quarantine to follow. */
const FRESH_SECONDS = 60;

/** One sign that a session had the skill's text. */
export interface Load {
  agentId: string;
  agent: string;
  session: string | null;
  how: AffectedSession["how"];
  /** Null if it may have been at any time in the session. */
  at: Date | null;
  /** Its start and its latest message, when its history was searched. */
  startedAt?: Date;
  lastAt?: Date;
}

/** Loads from one source, and why there may be more. */
export interface Found {
  loads: Load[];
  limits: string[];
}

export function loadsAtGate(uses: SkillUse[]): Load[] {
  return uses.flatMap(({ how, action: { agentId, agent, session, createdAt, holdEndedAt } }) =>
    how === "wrote" ? [] : [{ agentId, agent: agent.name, session, how, at: holdEndedAt ?? createdAt }],
  );
}

/** A job's runs are named after it, so these need no companion. */
export async function loadsByJobs(mounts: Mount[], planned: PlannedStep[], since: Date): Promise<Found> {
  const { loads, limits }: Found = { loads: [], limits: [] };
  for (const { profileId, agentId, agent } of mounts) {
    const jobs = planned.filter((step) => step.kind === "pause_job" && step.profileId === profileId);
    if (jobs.length === 0) continue;
    const runs = await db().$queryRaw<{ session: string; at: Date }[]>`
      SELECT session, min("createdAt") AS at FROM "Action"
      WHERE "agentId" = ${agentId}::uuid AND "createdAt" >= ${since} AND session ^@ ANY (${jobs.map(({ target }) => `cron_${target}_`)}::text[])
      GROUP BY session ORDER BY at DESC LIMIT ${MOST_CALLS}`;
    loads.push(...runs.map((run) => ({ ...run, agentId, agent, how: "cron" as const })));
    if (runs.length === MOST_CALLS) limits.push(`Only the latest ${MOST} cron runs of ${agent} were read.`);
  }
  return { loads, limits };
}

/** Hermes's webhook `on_skill_lifecycle` is the only trace that a preloaded skill leaves. */
export async function loadsReported(mounts: Mount[], since: Date): Promise<Found> {
  const reports = await db().$queryRaw<{ agentId: string; session: string; at: Date; skill: string }[]>`
    SELECT i."actorId" AS "agentId", i.session, i.at, c.body::json->>'skill' AS skill
    FROM "EventIndex" i JOIN "AuditContent" c USING ("eventId")
    WHERE i.type = 'hermes.reported' AND i.at >= ${since} AND i."actorId" = ANY (${mounts.map(({ agentId }) => agentId)}::uuid[])
      AND i.session <> '' AND c.body LIKE '% loaded"%'
    ORDER BY i.at DESC LIMIT ${MOST_CALLS}`;
  const entries = entriesOf(mounts);
  const loads = reports
    .filter(({ skill }) =>
      entries.some((entry) => refersToSkill(String(skill).replace(/ loaded$/, ""), entry)),
    )
    .map(({ agentId, session, at }): Load => {
      const { agent } = mounts.find((mount) => mount.agentId === agentId)!;
      return { agentId, agent, session, at, how: "reported" };
    });
  const delivering = await db().hermesWebhook.findMany({ where: { lastDeliveryAt: { gte: since } } });
  const silent = mounts.filter((mount) => !delivering.some(({ agentId }) => agentId === mount.agentId));
  const limits = [
    reports.length === MOST_CALLS &&
      `Only the latest ${MOST} loads of any skill that Hermes’s webhook reported were read.`,
    silent.length > 0 &&
      `No webhook has come from ${inWords(silent.map(({ agent }) => agent))} in this time, so a session that had the skill preloaded is not seen.`,
  ];
  return { loads, limits: limits.filter((limit) => limit !== false) };
}

/** Until when Hermes could load the bad skill there. */
function loadableUntil({ profileId }: Mount, steps: IncidentStep[], periods: Period[], now: Date): number {
  const disabling = steps.filter(
    (step) => step.kind === "disable_skill" && step.profileId === profileId && !step.lifts,
  );
  const isDisabled =
    disabling.length > 0 && disabling.every((step) => step.status === "done" && !liftOf(step, steps));
  const badUntil = Math.max(...periods.map(({ until }) => Number(until ?? now)));
  return isDisabled ? Math.min(badUntil, Math.max(...disabling.map(({ at }) => Number(at)))) : badUntil;
}

export function loadsOnHost(mount: Mount, steps: IncidentStep[], periods: Period[], now: Date): Found {
  const { profileId, agentId, agent } = mount;
  const search = steps.find((step) => step.kind === "find_loads" && step.profileId === profileId);
  const found = search?.sealedData ? unsealJson<SkillLoad[]>(search.sealedData, search.id) : [];
  const loads = found.flatMap(({ session, how, startedAt, lastAt, loadedAt }) => {
    const times = how === "cron" && startedAt ? [startedAt, ...(loadedAt ?? [])] : (loadedAt ?? [null]);
    const span = { startedAt: new Date(startedAt ?? 0), lastAt: new Date(lastAt ?? 0) };
    return times.map((at) => ({
      agentId,
      agent,
      session,
      how,
      at: at === null ? null : new Date(at),
      ...span,
    }));
  });
  const history = `Hermes’s own history of ${agent}`;
  if (search?.status !== "done") {
    const limit = `${history} has not been searched${search?.sealedData ? " again" : ""}, so sessions that loaded it by a command may be missing.`;
    return { loads, limits: [limit] };
  }
  const isStale = Number(secondsAfter(search.at, FRESH_SECONDS)) < loadableUntil(mount, steps, periods, now);
  const limits = [
    search.note !== null && `${history} was not searched whole. ${search.note}`,
    isStale &&
      `${history} was searched while the skill could still be loaded. Search it again for later sessions.`,
  ];
  return { loads, limits: limits.filter((limit) => limit !== false) };
}
