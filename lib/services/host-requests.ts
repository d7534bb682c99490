import type { HostAnswer, HostRequestBody, HostRequestKind } from "@/lib/core/api/host-requests";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { db, transaction, type Tx } from "./db/client";
import { newId } from "./db/ids";
import { privateTopic, signal } from "./db/signals";
import { waitFor } from "./db/wait";
import { sealJson, unsealJson } from "./keys";

export interface HostAddress {
  hostId: string;
  profileId: string;
}

interface NewRequest {
  id: string;
  body: HostRequestBody;
  actionId?: string;
  /** How long the companion has to take it. Without this, it waits as long as it takes. */
  withinSeconds?: number;
}

export async function queueRequest(
  tx: Tx,
  { hostId, profileId }: HostAddress,
  { id, body, actionId, withinSeconds }: NewRequest,
): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO "HostRequest" (id, "profileId", kind, "actionId", "sealedBody", "expiresAt")
    VALUES (${id}::uuid, ${profileId}::uuid, ${body.kind}, ${actionId ?? null}::uuid, ${sealJson(body, id)},
      now() + make_interval(secs => ${withinSeconds ?? null}::float8))`;
  await signal(tx, privateTopic(hostId));
}

/** Undefined if no answer has come in that time. */
export function awaitAnswer<Kind extends HostRequestKind>(
  id: string,
  seconds: number,
): Promise<HostAnswer<Kind> | undefined> {
  return waitFor({ seconds, topic: privateTopic(id) }, async () => {
    const row = await db().hostRequest.findUnique({ where: { id }, select: { sealedAnswer: true } });
    const value = row?.sealedAnswer ? unsealJson<HostAnswer<Kind>>(row.sealedAnswer, id) : undefined;
    return { value, done: !row || value !== undefined };
  });
}

/** For a request that changes none of the agent's files, so that an answer which comes too late can be dropped. */
export async function askHost<Body extends HostRequestBody>(
  address: HostAddress,
  body: Body,
): Promise<HostAnswer<Body["kind"]> | undefined> {
  const id = newId();
  await transaction((tx) => queueRequest(tx, address, { id, body, withinSeconds: UNDO_LIMITS.waitSeconds }));
  const answer = await awaitAnswer<Body["kind"]>(id, UNDO_LIMITS.waitSeconds);
  await db().hostRequest.deleteMany({ where: { id } });
  return answer;
}

/** Drops what a replica left behind when it stopped, and the requests of undos that have ended. */
export async function pruneRequests(): Promise<void> {
  await db().$executeRaw`
    DELETE FROM "HostRequest" r WHERE "expiresAt" < now() - interval '1 minute'
      AND NOT EXISTS (SELECT FROM "Undo" WHERE id = r.id AND "endedAt" IS NULL)`;
}
