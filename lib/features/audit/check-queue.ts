import { db } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { reportFindings } from "./findings";

export const BEFORE_ALL_IDS = "00000000-0000-0000-0000-000000000000";
const NEWEST = 500;

interface Requeued {
  stray: string | null;
  /** Of all the events that were looked at. */
  count: number;
  last: string;
}

/** Queues those of the events that are neither sealed nor queued. One statement sees each in one or the other. */
async function requeue(log: number, events: Prisma.Sql): Promise<Requeued> {
  const [requeued] = await db().$queryRaw<[Requeued]>`
    WITH events AS (${events}), strays AS (
      SELECT serial, id FROM events e
      WHERE (SELECT true FROM "AuditLeaf" WHERE "eventId" = e.id AND log >= ${log} LIMIT 1) IS NULL
        AND (SELECT true FROM "AuditPending" WHERE serial = e.serial AND "eventId" = e.id) IS NULL
    ), queued AS (INSERT INTO "AuditPending" (serial, "eventId") SELECT * FROM strays ON CONFLICT DO NOTHING)
    SELECT (SELECT min(id::text) FROM strays) AS stray, count(*)::int, max(id::text) AS last FROM events`;
  const message = `Events were kept from being sealed, among them ${requeued.stray}. They have been queued again.`;
  if (requeued.stray) await reportFindings(log, [{ key: "unqueued", message }]);
  return requeued;
}

export async function requeueNewest(log: number): Promise<void> {
  await requeue(log, Prisma.sql`SELECT serial, id FROM "AuditEvent" ORDER BY id DESC LIMIT ${NEWEST}`);
}

/** Returns where to go on from, or null after the last event. */
export async function requeueAfter(log: number, id: string, most: number): Promise<string | null> {
  const events = Prisma.sql`SELECT serial, id FROM "AuditEvent" WHERE id >= ${id}::uuid ORDER BY id LIMIT ${most}`;
  const { count, last } = await requeue(log, events);
  return count < most ? null : last;
}
