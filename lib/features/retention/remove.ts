import { BULKY_TYPES, recordRemoval, REMOVED_TEXT } from "@/lib/services/audit/retention-record";
import { lockByName, transaction, type Tx } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { stopping } from "@/lib/services/stopping";
import { BEFORE_ALL_IDS } from "../audit/check-queue";
import { pruneConduct } from "../conduct/prune";
import { indexNewEvents } from "../history/catch-up";

const { sql } = Prisma;

const EVENTS_AT_ONCE = 1000;
const SESSIONS_AT_ONCE = 1000;
const FILES_AT_ONCE = 200;

/** Ids begin with their time, so the primary key finds old content without an index on time. */
function firstIdAt(time: Date): string {
  return time.getTime().toString(16).padStart(12, "0").padEnd(32, "0");
}

/** Whether anything may still read the action `a` in order to act, or it has had an event since the cut-off. */
const isNeeded = (before: Date): Prisma.Sql => sql`(
  a.state IN ('held', 'approved', 'released', 'reversing') OR a."sealedUndo" IS NOT NULL
  OR coalesce(a."dueAt" > now(), false)
  OR EXISTS (SELECT FROM "AuditEvent" later LEFT JOIN "Alert" ON "eventId" = later.id
    WHERE later."actionId" = a.id AND (later.at >= ${before} OR "openKey" IS NOT NULL))
  OR EXISTS (SELECT FROM "StagedWrite" WHERE "actionId" = a.id AND "openKey" IS NOT NULL)
  OR EXISTS (SELECT FROM "CompanionJob" WHERE "actionId" = a.id AND "finishedAt" IS NULL)
  OR EXISTS (SELECT FROM "Dispatch" WHERE "actionId" = a.id AND "checkAt" IS NOT NULL)
  OR a.id IN (SELECT "sourceId" FROM "Grant" WHERE "sourceId" IS NOT NULL AND "revokedAt" IS NULL AND "expiresAt" > now()))`;

/** Replicas take turns, so that none records what another removed. */
function inTurn<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
  return transaction(async (tx) => {
    await lockByName(tx, "retention");
    // The planner prices these subqueries so high that it would spend longer compiling than running them.
    await tx.$executeRaw`SET LOCAL jit = off`;
    return work(tx);
  });
}

/** Looks at the next events that have content, and returns the last one's id if there may be more. */
async function removeFromEvents(tx: Tx, before: Date, after: string): Promise<string | undefined> {
  const old = await tx.$queryRaw<{ id: string; goes: boolean }[]>`
    SELECT e.id, e.at < ${before} AND CASE WHEN e."actionId" IS NULL
      THEN e.type ~ ${BULKY_TYPES.source} AND NOT EXISTS (SELECT FROM "Alert" WHERE "eventId" = e.id AND "openKey" IS NOT NULL)
      ELSE NOT EXISTS (SELECT FROM "Action" a WHERE a.id = e."actionId" AND ${isNeeded(before)}) END AS goes
    FROM (SELECT "eventId" FROM "AuditContent" WHERE "eventId" > ${after}::uuid AND "eventId" < ${firstIdAt(before)}::uuid
      ORDER BY "eventId" LIMIT ${EVENTS_AT_ONCE}) c, LATERAL (SELECT * FROM "AuditEvent" WHERE id = c."eventId" LIMIT 1) e
    ORDER BY e.id`;
  const ids = old.filter(({ goes }) => goes).map(({ id }) => id);
  if (ids.length > 0) {
    const events = await tx.$executeRaw`DELETE FROM "AuditContent" WHERE "eventId" = ANY(${ids}::uuid[])`;
    // An action's first event has its id.
    const diffs = await tx.$executeRaw`
      UPDATE "StagedWrite" SET shown = '{}', "contentIds" = '{}' WHERE "actionId" = ANY(${ids}::uuid[])`;
    await tx.$executeRaw`
      UPDATE "CanaryRun" SET report = NULL, reason = ${`${REMOVED_TEXT}.`} WHERE "actionId" = ANY(${ids}::uuid[])`;
    await recordRemoval(tx, before, { events, diffs, first: ids[0], last: ids.at(-1) });
  }
  return old.length === EVENTS_AT_ONCE ? old.at(-1)!.id : undefined;
}

/** Returns whether there may be more. `usedAt` is tested again on the locked row, as a host may just have named it. */
async function removeFiles(tx: Tx, before: Date): Promise<boolean> {
  const files = await tx.$executeRaw`
    DELETE FROM "Content" WHERE "usedAt" < ${before} AND id = ANY(ARRAY(
      SELECT id FROM "Content" c WHERE "usedAt" < ${before} AND NOT EXISTS (
        SELECT FROM (
          SELECT "contentId" AS id FROM "TrackedFile"
          UNION ALL SELECT unnest("contentIds") FROM "StagedWrite"
          UNION ALL SELECT unnest("contentIds") FROM "MirrorChange"
          UNION ALL SELECT unnest(ARRAY[v."beforeId", v."contentId"]) FROM "FileVersion" v
            WHERE v.at >= ${before} OR EXISTS (SELECT FROM "AuditContent" WHERE "eventId" = v."actionId")
        ) needed WHERE needed.id = c.id)
      LIMIT ${FILES_AT_ONCE}))`;
  if (files > 0) await recordRemoval(tx, before, { files });
  return files === FILES_AT_ONCE;
}

/** Moves on by so many sessions at a time, and returns whether there may be more. */
async function removeSessions(tx: Tx, before: Date): Promise<boolean> {
  const last = await tx.conductSession.findFirst({
    where: { activeAt: { lt: before } },
    select: { activeAt: true },
    orderBy: { activeAt: "asc" },
    skip: SESSIONS_AT_ONCE - 1,
  });
  const upTo = last ? new Date(last.activeAt.getTime() + 1) : before;
  const sessions = await pruneConduct(tx, upTo);
  if (sessions > 0) await recordRemoval(tx, upTo, { sessions });
  return last !== null;
}

/** Removes the bulky content from before a time, a batch to a transaction. Any number of replicas may run it. */
export async function removeContentBefore(before: Date): Promise<void> {
  const { signal } = stopping();
  let after: string | undefined = BEFORE_ALL_IDS;
  while (after && !signal.aborted) {
    const from: string = after;
    after = await inTurn((tx) => removeFromEvents(tx, before, from));
    // Takes the removed words out of search, and keeps History from falling behind.
    await indexNewEvents();
  }
  for (const remove of [removeFiles, removeSessions]) {
    let more = true;
    while (more && !signal.aborted) more = await inTurn((tx) => remove(tx, before));
  }
}
