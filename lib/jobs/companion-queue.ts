// The one queue to a companion. It polls for jobs, claims those that change or run anything, and answers each.
import type { JobAnswer, JobBody, JobKind } from "@/lib/core/api/companion-jobs";
import { Refusal } from "@/lib/core/refusal";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { db, transaction, type Tx } from "@/lib/services/db/client";
import type { CompanionJob } from "@/lib/services/db/generated/client";
import { isId, newId } from "@/lib/services/db/ids";
import { privateTopic, signal } from "@/lib/services/db/signals";
import { waitFor } from "@/lib/services/db/wait";
import { sealJson, unsealJson } from "@/lib/services/keys";

export interface HostAddress {
  hostId: string;
  profileId: string;
}

interface NewJob {
  id: string;
  /** The rest of an apply or a discard is read from its staged write. */
  body: JobBody | { kind: "apply" | "discard" };
  actionId?: string;
  /** How long the companion has to take it. Without this, it waits as long as it takes. */
  withinSeconds?: number;
}

export async function queueJob(
  tx: Tx,
  { hostId, profileId }: HostAddress,
  { id, body, actionId, withinSeconds }: NewJob,
): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO "CompanionJob" (id, "profileId", kind, "actionId", "sealedBody", "expiresAt")
    VALUES (${id}::uuid, ${profileId}::uuid, ${body.kind}, ${actionId ?? null}::uuid, ${sealJson(body, id)},
      now() + make_interval(secs => ${withinSeconds ?? null}::float8))`;
  await signal(tx, privateTopic(hostId));
}

/** Another host's job does not exist, as far as this one can tell. */
export async function takenJob(hostId: string, id: string): Promise<CompanionJob> {
  const where = { id, takenAt: { not: null }, profile: { hostId } };
  const job = isId(id) ? await db().companionJob.findFirst({ where }) : null;
  if (!job) throw new Refusal("not_found", "This companion has no such job, or it no longer matters.");
  return job;
}

/** Undefined if no answer has come in that time. */
export function awaitAnswer<Kind extends JobKind>(
  id: string,
  seconds: number,
): Promise<JobAnswer<Kind> | undefined> {
  return waitFor({ seconds, topic: privateTopic(id) }, async () => {
    const row = await db().companionJob.findUnique({ where: { id }, select: { sealedAnswer: true } });
    const value = row?.sealedAnswer ? unsealJson<JobAnswer<Kind>>(row.sealedAnswer, id) : undefined;
    return { value, done: !row || value !== undefined };
  });
}

/** For a job that changes none of the agent's files, so that an answer which comes too late can be dropped. */
export async function askCompanion<Body extends JobBody>(
  address: HostAddress,
  body: Body,
  seconds: number = UNDO_LIMITS.waitSeconds,
): Promise<JobAnswer<Body["kind"]> | undefined> {
  const id = newId();
  await transaction((tx) => queueJob(tx, address, { id, body, withinSeconds: seconds }));
  const answer = await awaitAnswer<Body["kind"]>(id, seconds);
  await db().companionJob.deleteMany({ where: { id } });
  return answer;
}

/** Drops what a replica left behind when it stopped, and the jobs of undos that have ended. */
export async function pruneCompanionJobs(): Promise<void> {
  await db().$executeRaw`
    DELETE FROM "CompanionJob" r WHERE "expiresAt" < now() - interval '1 minute'
      AND NOT EXISTS (SELECT FROM "Undo" WHERE id = r.id AND "endedAt" IS NULL)`;
}
