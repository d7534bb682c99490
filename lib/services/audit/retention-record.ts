import { SYSTEM } from "../auth/actor";
import { db, type Tx } from "../db/client";
import { newId } from "../db/ids";
import type { Entry, EventFacts } from "./events";
import { isMarked } from "./mark";
import { recordEvent } from "./record";

const RECORD = "retention.applied";

export const REMOVED_TEXT = "Removed by retention";

/** With an action's events, these lose their content. The rest is small, and says who changed the console. */
export const BULKY_TYPES = /^(hermes\.|gap\.|files\.changed$|staged\.refreshed$)/;

export type RetentionTest = (entry: Entry) => boolean;

/** Call in the transaction that removes the content. */
export async function recordRemoval(tx: Tx, before: Date, counts: EventFacts): Promise<void> {
  const id = newId();
  await recordEvent(tx, {
    id,
    type: RECORD,
    actor: SYSTEM,
    facts: { before: before.toISOString(), ...counts },
    quiet: true,
  });
  await tx.$executeRaw`
    INSERT INTO "Retention" AS r (id, "eventId", before) VALUES (1, ${id}::uuid, ${before})
    ON CONFLICT (id) DO UPDATE SET "eventId" = excluded."eventId", before = excluded.before WHERE r.before < excluded.before`;
}

/**
 * Returns a test of whether the log's records of retention account for an entry whose content is missing. Call it
 * after reading the content, since a removal commits together with its record.
 */
export async function loadRetention(): Promise<RetentionTest> {
  const [row] = await db().$queryRaw<{ entry: string; mark: string | null }[]>`
    SELECT entry, mark FROM "AuditEvent" WHERE id = (SELECT "eventId" FROM "Retention" WHERE id = 1)`;
  const record = row && isMarked(row.entry, row.mark) ? (JSON.parse(row.entry) as Entry) : undefined;
  const before = record?.type === RECORD ? String(record.facts?.before) : "";
  return ({ at, type, action }) => at < before && (action !== undefined || BULKY_TYPES.test(type));
}

/** Those of these events that had content until retention removed it. */
export async function removedByRetention(eventIds: string[]): Promise<Set<string>> {
  const bare = await db().$queryRaw<{ entry: string }[]>`
    SELECT entry FROM "AuditEvent" e
    WHERE id = ANY(${eventIds}::uuid[]) AND NOT EXISTS (SELECT FROM "AuditContent" WHERE "eventId" = e.id)`;
  const emptied = bare.map(({ entry }) => JSON.parse(entry) as Entry).filter(({ content }) => content);
  return new Set(emptied.length > 0 ? emptied.filter(await loadRetention()).map(({ id }) => id) : []);
}
