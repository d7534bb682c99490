import type { SkillLoad } from "@/lib/core/api/host-requests";
import type { AffectedSession } from "@/lib/core/api/incidents";
import { refersToSkill } from "@/lib/core/risk/quarantine";
import { db } from "@/lib/services/db/client";
import type { IncidentStep } from "@/lib/services/db/generated/client";
import { unsealJson } from "@/lib/services/keys";
import { MOST_CALLS, type SkillUse } from "./calls";
import { entriesOf, type Mount } from "./mounts";
import type { PlannedStep } from "./steps/step";

/** One sign that a session had the skill's text. */
export interface Load {
  agentId: string;
  agent: string;
  session: string | null;
  how: AffectedSession["how"];
  /** Null if it may have been at any time in the session. */
  at: Date | null;
  /** Of its latest message, when its history was searched. */
  lastAt?: Date;
}

export function loadsAtGate(uses: SkillUse[], since: Date): Load[] {
  return uses.flatMap(({ how, action: { agentId, agent, session, createdAt } }) =>
    how === "wrote" || createdAt < since ? [] : [{ agentId, agent: agent.name, session, how, at: createdAt }],
  );
}

/** A job's runs are named after it, so these need no companion. */
export async function loadsByJobs(mounts: Mount[], planned: PlannedStep[], since: Date): Promise<Load[]> {
  const loads: Load[] = [];
  for (const { profileId, agentId, agent } of mounts) {
    const jobs = planned.filter((step) => step.kind === "pause_job" && step.profileId === profileId);
    if (jobs.length === 0) continue;
    const runs = await db().$queryRaw<{ session: string; at: Date }[]>`
      SELECT session, min("createdAt") AS at FROM "Action"
      WHERE "agentId" = ${agentId}::uuid AND "createdAt" >= ${since} AND session ^@ ANY (${jobs.map(({ target }) => `cron_${target}_`)}::text[])
      GROUP BY session ORDER BY at DESC LIMIT ${MOST_CALLS}`;
    loads.push(...runs.map((run) => ({ ...run, agentId, agent, how: "cron" as const })));
  }
  return loads;
}

/** Hermes's webhook `on_skill_lifecycle` is the only trace that a preloaded skill leaves. */
export async function loadsReported(mounts: Mount[], since: Date): Promise<Load[]> {
  const reports = await db().$queryRaw<{ agentId: string; session: string; at: Date; skill: string }[]>`
    SELECT i."actorId" AS "agentId", i.session, i.at, c.body::json->>'skill' AS skill
    FROM "EventIndex" i JOIN "AuditContent" c USING ("eventId")
    WHERE i.type = 'hermes.reported' AND i.at >= ${since} AND i."actorId" = ANY (${mounts.map(({ agentId }) => agentId)}::uuid[])
      AND i.session <> '' AND c.body LIKE '% loaded"%'
    ORDER BY i.at DESC LIMIT ${MOST_CALLS}`;
  const entries = entriesOf(mounts);
  return reports
    .filter(({ skill }) =>
      entries.some((entry) => refersToSkill(String(skill).replace(/ loaded$/, ""), entry)),
    )
    .map(({ agentId, session, at }) => {
      const { agent } = mounts.find((mount) => mount.agentId === agentId)!;
      return { agentId, agent, session, at, how: "reported" };
    });
}

export function loadsOnHosts(mounts: Mount[], steps: IncidentStep[]): Load[] {
  return mounts.flatMap(({ profileId, agentId, agent }) => {
    const search = steps.find((step) => step.kind === "find_loads" && step.profileId === profileId);
    const found = search?.sealedData ? unsealJson<SkillLoad[]>(search.sealedData, search.id) : [];
    return found.map(({ session, how, startedAt, lastAt }) => {
      const at = how === "cron" && startedAt ? new Date(startedAt) : null;
      return { agentId, agent, session, how, at, lastAt: new Date(lastAt ?? 0) };
    });
  });
}
