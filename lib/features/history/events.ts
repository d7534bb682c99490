import { eventFilterSchema } from "@/lib/core/api/history";
import { describeEvent, GAP_TYPES, type EventRow } from "@/lib/core/history/events";
import { oneLine } from "@/lib/core/text/escape";
import { bodyOf, type StoredBody } from "@/lib/services/audit/content";
import type { Entry } from "@/lib/services/audit/events";
import { readableDetails, typesHiddenFrom } from "@/lib/services/audit/readable";
import { REMOVED_TEXT, removedByRetention } from "@/lib/services/audit/retention-record";
import { may, OPERATOR, requireAbility, STRANGER, SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { isId } from "@/lib/services/db/ids";
import { toPage, type Page } from "@/lib/services/db/pages";
import { planAfresh } from "@/lib/services/db/plan-afresh";
import { catchUp } from "./catch-up";
import { allOf, during, PAGE_SIZE, readListFilter } from "./filtering";
import type { Found } from "./rows";

const { sql } = Prisma;

const LONGEST_CONTENT = 20_000;
const LONGEST_DETAIL = 2000;

/** For an actor that has no row of its own. */
export function unnamed(kind: string): string {
  return ([OPERATOR, STRANGER].find((actor) => actor.kind === kind) ?? SYSTEM).name;
}

/** The types that have been recorded, and that this reader may see. */
export async function listEventTypes(reader: Actor): Promise<string[]> {
  requireAbility(reader, "read");
  const rows = await db().$queryRaw<{ type: string }[]>`
    WITH RECURSIVE types AS (
      SELECT min(type) AS type FROM "EventIndex"
      UNION ALL SELECT (SELECT min(type) FROM "EventIndex" WHERE type > types.type) FROM types WHERE type IS NOT NULL
    ) SELECT type FROM types WHERE type IS NOT NULL`;
  const hidden = typesHiddenFrom(reader);
  return rows.map(({ type }) => type).filter((type) => !hidden.includes(type));
}

/** A token's ending is not in the log, and is for those who may list tokens. Others tell tokens apart by id. */
async function namesOf(reader: Actor, ids: unknown[]): Promise<Map<unknown, string>> {
  const rows = await db().$queryRaw<{ id: string; name: string }[]>`
    SELECT id, name FROM (
      SELECT id, name FROM "Person" UNION ALL SELECT id, name FROM "Agent" UNION ALL SELECT id, name FROM "Host"
      UNION ALL SELECT id, name FROM "Grant"
      UNION ALL SELECT p.id, a.name FROM "Profile" p JOIN "Agent" a ON a.id = p."agentId"
      UNION ALL SELECT t.id, concat(coalesce(p.name, a.name, h.name), ' (',
        CASE WHEN ${may(reader, "manage")} THEN '…' || t.hint ELSE 'id ' || right(t.id::text, 8) END, ')') FROM "Token" t
        LEFT JOIN "Person" p ON p.id = t."personId" LEFT JOIN "Agent" a ON a.id = t."agentId" LEFT JOIN "Host" h ON h.id = t."hostId"
    ) named WHERE id = ANY (${[...new Set(ids.filter(isId))]}::uuid[])`;
  return new Map(rows.map(({ id, name }) => [id, name]));
}

function detailsOf(values: object, names: Map<unknown, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values)
      .filter(([, value]) => value !== null && value !== "")
      .map(([name, value]) => [
        name,
        oneLine(
          names.get(value) ?? (typeof value === "string" ? value : JSON.stringify(value)),
          LONGEST_DETAIL,
        ),
      ]),
  );
}

async function readEvents(reader: Actor, ids: string[]): Promise<EventRow[]> {
  // A policy's text is left out, since it is kept as it was typed. A proposal's content is on the action's page.
  const stored = await db().$queryRaw<({ entry: string; headline: string | null } & StoredBody)[]>`
    SELECT e.entry, (SELECT headline FROM "Action" WHERE id = e."actionId") AS headline, c.body, c.deflated
    FROM unnest(${ids}::uuid[]) WITH ORDINALITY AS wanted(id, place) JOIN "AuditEvent" e USING (id)
      LEFT JOIN LATERAL (SELECT * FROM "AuditContent" WHERE "eventId" = e.id AND e.type NOT IN ('action.proposed', 'policy.saved')
        AND coalesce(octet_length(body), octet_length(deflated)) <= ${LONGEST_CONTENT} LIMIT 1) c ON true
    ORDER BY place`;
  const events = stored.map(({ entry, headline, ...content }) => ({
    ...(JSON.parse(entry) as Entry),
    headline,
    body: bodyOf(content),
  }));
  const names = await namesOf(
    reader,
    events.flatMap(({ actor, facts }) => [actor.id, ...Object.values(facts ?? {})]),
  );
  const removed = await removedByRetention(ids);
  return events.map(({ id, at, type, actor, action, facts, body, headline }) => {
    const event = {
      id,
      at,
      type,
      actorKind: actor.kind,
      actor: names.get(actor.id) ?? unnamed(actor.kind),
      actionId: action ?? null,
      headline,
      rollbackId: type === "action.undo_started" ? id : isId(facts?.undo) ? facts.undo : null,
      details: readableDetails(reader, {
        ...detailsOf(JSON.parse(body ?? "{}") as object, names),
        ...detailsOf(facts ?? {}, names),
        ...(removed.has(id) && { content: REMOVED_TEXT }),
      }),
    };
    return { ...event, summary: describeEvent(event) };
  });
}

function isOfType(type: string, wanted: string): boolean {
  return wanted === "gaps" ? GAP_TYPES.includes(type) : type === wanted || type.startsWith(`${wanted}.`);
}

/** Every kind of event that this reader may see, newest first. */
export async function listEvents(reader: Actor, input?: unknown, size = PAGE_SIZE): Promise<Page<EventRow>> {
  const filter = await readListFilter(reader, eventFilterSchema, input);
  const { type: wanted, session, agentId, personId } = filter;
  const hidden = typesHiddenFrom(reader);
  await catchUp();
  const where = allOf([
    during("at", '"eventId"', filter),
    hidden.length > 0 && sql`type <> ALL (${hidden}::text[])`,
    session && sql`session = ${session}`,
    ...[agentId, personId].map((id) => id && sql`"actorId" = ${id}::uuid`),
  ]);
  const newest = (condition: Prisma.Sql): Prisma.Sql =>
    sql`(SELECT "eventId" AS id, at AS "createdAt" FROM "EventIndex" WHERE ${condition} ORDER BY at DESC, "eventId" DESC LIMIT ${size + 1})`;
  // One short read for each type of a family, since no index is in order across several.
  const reads = wanted
    ? (await listEventTypes(reader))
        .filter((type) => isOfType(type, wanted))
        .map((type) => newest(sql`type = ${type} AND ${where}`))
    : [newest(where)];
  if (reads.length === 0) return { items: [], next: null };
  const found = await planAfresh(
    (tx) => tx.$queryRaw<Found[]>`
      SELECT * FROM (${Prisma.join(reads, " UNION ALL ")}) found ORDER BY "createdAt" DESC, id DESC LIMIT ${size + 1}`,
  );
  const { items, next } = toPage(found, size);
  const ids = items.map(({ id }) => id);
  return { items: await readEvents(reader, ids), next };
}
