import { takeJobsSchema, type JobBody, type WireJob } from "@/lib/core/api/companion-jobs";
import { TIMES } from "@/lib/core/limits";
import { parseOrRefuse } from "@/lib/core/refusal";
import { noteHostSeen } from "@/lib/profiles/profile";
import { requireHost, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import type { CompanionJob } from "@/lib/services/db/generated/client";
import { privateTopic } from "@/lib/services/db/signals";
import { waitFor } from "@/lib/services/db/wait";
import { unsealJson } from "@/lib/services/keys";
import { currentPolicy } from "@/lib/services/policies";
import { openJobDetails } from "../staged/record-key";
import { keepSeconds } from "../undo/window";

const AT_ONCE = 100;

type Taken = CompanionJob & { home: string };

/**
 * Hands a companion the open jobs of its home. One that it took and never answered comes again, so a crash loses
 * none. Those with a deadline come first, since someone waits for them.
 */
export async function takeJobs(host: Actor, input: unknown, gone?: AbortSignal): Promise<WireJob[]> {
  requireHost(host);
  const { home, profiles, busy, wait } = parseOrRefuse(takeJobsSchema, input);
  await noteHostSeen(host);
  const take = (): Promise<Taken[]> => db().$queryRaw`
    UPDATE "CompanionJob" j SET "takenAt" = coalesce(j."takenAt", now())
    FROM (SELECT q.id, p.home FROM "CompanionJob" q JOIN "Profile" p ON p.id = q."profileId"
      WHERE p."hostId" = ${host.id}::uuid
        AND (p.home = ANY(${[home, ...profiles]}::text[]) OR starts_with(p.home, ${`${home}/profiles/`}))
        AND q."finishedAt" IS NULL AND q.id <> ALL(${busy}::uuid[])
        AND (q."expiresAt" IS NULL OR q."expiresAt" > now() OR (q.kind = 'restore' AND q."takenAt" IS NOT NULL))
      ORDER BY q."expiresAt" IS NULL, q.id LIMIT ${AT_ONCE}) due
    WHERE j.id = due.id
    RETURNING j.*, due.home`;
  const waiting = { seconds: Math.min(wait, TIMES.longPoll), signal: gone, topic: privateTopic(host.id) };
  const taken = await waitFor(waiting, async () => {
    const value = gone?.aborted ? [] : await take();
    return { value, done: value.length > 0 };
  });
  const jobs: WireJob[] = [];
  for (const job of taken.sort((a, b) => a.id.localeCompare(b.id)))
    jobs.push({ id: job.id, home: job.home, body: await bodyOf(job) });
  return jobs;
}

async function bodyOf({ id, kind, actionId, sealedBody }: CompanionJob): Promise<JobBody> {
  if (kind !== "apply" && kind !== "discard") return unsealJson(sealedBody!, id);
  const select = { actionId: true, sealedJob: true } as const;
  const staged = await db().stagedWrite.findUniqueOrThrow({ where: { actionId: actionId! }, select });
  const canUndo = (await currentPolicy()).policy.undoSeconds > 0;
  return { kind, ...openJobDetails(staged), keepSeconds: canUndo ? await keepSeconds() : undefined };
}
