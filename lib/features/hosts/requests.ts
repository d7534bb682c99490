import {
  JOB_ANSWERS,
  takeRequestsSchema,
  type JobAnswer,
  type JobBody,
  type JobKind,
  type WireJob,
} from "@/lib/core/api/companion-jobs";
import { TIMES } from "@/lib/core/limits";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { lockProfile, noteHostSeen } from "@/lib/profiles/profile";
import { requireHost, type Actor, type HostActor } from "@/lib/services/auth/actor";
import { db, transaction } from "@/lib/services/db/client";
import type { HostRequest } from "@/lib/services/db/generated/client";
import { isId } from "@/lib/services/db/ids";
import type { Page } from "@/lib/services/db/pages";
import { privateTopic, signal } from "@/lib/services/db/signals";
import { waitFor } from "@/lib/services/db/wait";
import { sealJson, unsealJson } from "@/lib/services/keys";
import { claimChange, finishChange } from "../changes/finish";
import { keepJobsVersion, keepRestoredVersions } from "../versions/from-answers";

const AT_ONCE = 20;

/** Nobody waits in a call for a request that has no deadline, so its answer wakes whatever follows it up. */
export const LASTING_REQUEST_ANSWERED = privateTopic("lasting request answered");

type Taken = Pick<HostRequest, "id" | "actionId" | "sealedBody"> & { home: string };

/** Hands a companion what is asked of its home. One that it took and never answered comes again. */
export async function takeRequests(host: Actor, input: unknown, gone?: AbortSignal): Promise<Page<WireJob>> {
  requireHost(host);
  const { home, busy, wait } = parseOrRefuse(takeRequestsSchema, input);
  await noteHostSeen(host);
  const waiting = { seconds: Math.min(wait, TIMES.longPoll), signal: gone, topic: privateTopic(host.id) };
  const taken = await waitFor(waiting, async () => {
    const value = gone?.aborted ? [] : await take(host, home, busy);
    return { value, done: value.length > 0 };
  });
  for (const { actionId } of taken) if (actionId) await claimChange(host, actionId);
  const items = taken.map(({ id, home, sealedBody }) => ({
    id,
    home,
    body: unsealJson<JobBody>(sealedBody, id),
  }));
  return { items: items.sort((a, b) => a.id.localeCompare(b.id)), next: null };
}

function take(host: HostActor, home: string, busy: string[]): Promise<Taken[]> {
  return db().$queryRaw<Taken[]>`
    UPDATE "HostRequest" r SET "takenAt" = coalesce(r."takenAt", now())
    FROM (SELECT q.id, p.home FROM "HostRequest" q JOIN "Profile" p ON p.id = q."profileId"
      WHERE p."hostId" = ${host.id}::uuid AND (p.home = ${home} OR starts_with(p.home, ${`${home}/profiles/`}))
        AND q."sealedAnswer" IS NULL AND q.id <> ALL(${busy}::uuid[])
        AND (q."expiresAt" IS NULL OR q."expiresAt" > now() OR (q.kind = 'restore' AND q."takenAt" IS NOT NULL))
      ORDER BY q.id LIMIT ${AT_ONCE}) due
    WHERE r.id = due.id
    RETURNING r.id, r."actionId", r."sealedBody", due.home`;
}

export async function answerRequest(host: Actor, id: string, input: unknown): Promise<{ answered: true }> {
  requireHost(host);
  const where = { id, takenAt: { not: null }, profile: { hostId: host.id } };
  const request = isId(id) ? await db().hostRequest.findFirst({ where }) : null;
  if (!request) throw new Refusal("not_found", "This host has no such request, or it no longer matters.");
  const kind = request.kind as JobKind;
  const answer = parseOrRefuse(JOB_ANSWERS[kind], input);

  await transaction(async (tx) => {
    const switchesJob = kind === "pause_job" || kind === "resume_job";
    if (kind === "restore" || kind === "write" || switchesJob) await lockProfile(tx, request.profileId);
    const sealedAnswer = sealJson(answer, id);
    const { count } = await tx.hostRequest.updateMany({
      where: { id, sealedAnswer: null },
      data: { sealedAnswer },
    });
    if (count === 0) return;
    if (kind === "restore") await keepRestoredVersions(tx, host, request, answer as JobAnswer<"restore">);
    if (kind === "write") await finishChange(tx, host, request, answer as JobAnswer<"write">);
    if (switchesJob) await keepJobsVersion(tx, request.profileId, answer as JobAnswer<"pause_job">);
    await signal(tx, privateTopic(id));
    if (!request.expiresAt) await signal(tx, LASTING_REQUEST_ANSWERED);
  });
  return { answered: true };
}
