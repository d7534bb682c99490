import { eachShown } from "@/lib/actions/shown";
import { Refusal } from "@/lib/core/refusal";
import { db, lockByName, transaction, type Tx } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { filterOf, LONGEST_INDEXED, wordsOf, type Searched } from "./long-texts";
import { TRAITS_SQL } from "./traits";

const TRAITS = Prisma.raw(TRAITS_SQL);
const BATCH = 250;
const BATCHES_AT_ONCE = 20;
/** A decision adds its reason, and fixes the preview of a staged write. */
const CHANGES_WORDS = ["action.proposed", "action.approved", "action.rejected"];

async function indexActions(tx: Tx, ids: string[]): Promise<void> {
  const actions = await tx.$queryRaw<Searched[]>`
    SELECT id, kind, headline, tool, reason, "shownLength" FROM "Action" WHERE id = ANY (${ids}::uuid[])`;
  const made = [];
  for await (const [action, shown] of eachShown(actions, tx)) {
    const isLong = shown.display.length > LONGEST_INDEXED;
    made.push({
      id: action.id,
      words: wordsOf(action, isLong ? { ...shown, display: "" } : shown),
      filter: isLong ? filterOf(wordsOf(action, shown)).toString("base64") : undefined,
      rules: [...new Set(shown.findings.map(({ rule }) => rule))],
      callId: shown.callId,
    });
  }
  await tx.$executeRaw`
    WITH made AS (
      SELECT made.*, ${TRAITS} AS traits, a."createdAt"
      FROM json_to_recordset(${JSON.stringify(made)}::json) AS made(id uuid, words text[], filter text, rules text[], "callId" text),
        LATERAL (SELECT * FROM "Action" WHERE id = made.id LIMIT 1) a
    ), shortened AS (
      DELETE FROM "LongText" WHERE ("createdAt", id) IN (SELECT "createdAt", id FROM made WHERE filter IS NULL)
    ), long AS (
      INSERT INTO "LongText" ("createdAt", id, filter)
      SELECT "createdAt", id, decode(filter, 'base64') FROM made WHERE filter IS NOT NULL
      ON CONFLICT ("createdAt", id) DO UPDATE SET filter = excluded.filter
    )
    INSERT INTO "ActionIndex" ("actionId", words, rules, "callId", traits, "createdAt")
    SELECT id, words, rules, "callId", traits, "createdAt" FROM made
    ON CONFLICT ("actionId") DO UPDATE SET words = excluded.words, rules = excluded.rules, "callId" = excluded."callId",
      traits = excluded.traits`;
}

async function refreshTraits(tx: Tx, ids: string[]): Promise<void> {
  await tx.$executeRaw`
    UPDATE "ActionIndex" SET traits = ${TRAITS} FROM "Action" a
    WHERE "actionId" = ANY (${ids}::uuid[]) AND a.id = ANY (${ids}::uuid[]) AND a.id = "actionId"
      AND traits IS DISTINCT FROM ${TRAITS}`;
}

/** Returns how many events it took. */
function indexBatch(): Promise<number> {
  return transaction(async (tx) => {
    // Waits, and does not skip, so that a reader also sees what another replica is indexing just now.
    await lockByName(tx, "history index");
    const taken = await tx.$queryRaw<{ type: string | null; actionId: string | null }[]>`
      WITH taken AS (
        DELETE FROM "IndexQueue" WHERE "eventId" = ANY (ARRAY(SELECT "eventId" FROM "IndexQueue" ORDER BY "eventId" LIMIT ${BATCH}))
        RETURNING "eventId"
      ), events AS (
        SELECT e.* FROM taken LEFT JOIN LATERAL (SELECT * FROM "AuditEvent" WHERE id = taken."eventId" LIMIT 1) e ON true
      ), indexed AS (
        INSERT INTO "EventIndex" ("eventId", at, type, "actorId", session)
        SELECT id, at, type,
          coalesce(
            CASE WHEN type LIKE 'gap.%' THEN substring(entry FROM '"agent":"([0-9a-f-]{36})"') END,
            substring(entry FROM '"actor":[{]"kind":"[a-z]+","id":"([0-9a-f-]{36})"'))::uuid,
          CASE WHEN type LIKE 'gap.%' OR type LIKE 'hermes.%'
            THEN (SELECT body::json->>'session' FROM "AuditContent" WHERE "eventId" = events.id) END
        FROM events WHERE id IS NOT NULL
        ON CONFLICT (at, "eventId") DO UPDATE SET session = excluded.session
      )
      SELECT type, "actionId" FROM events`;
    const changed = taken.flatMap(({ type, actionId }) =>
      actionId && CHANGES_WORDS.includes(type ?? "") ? [actionId] : [],
    );
    // A plan prepared while the tables were small would otherwise scan them for every batch.
    await tx.$executeRaw`SET LOCAL enable_seqscan = off`;
    if (changed.length > 0) await indexActions(tx, changed);
    const touched = taken.flatMap(({ type, actionId }) =>
      actionId && !CHANGES_WORDS.includes(type ?? "") ? [actionId] : [],
    );
    if (touched.length > 0) await refreshTraits(tx, touched);
    return taken.length;
  });
}

/** Indexes what was recorded since the last time. False if there was too much to finish. */
export async function indexNewEvents(): Promise<boolean> {
  if (!(await db().indexQueue.findFirst({ orderBy: { eventId: "asc" } }))) return true;
  for (let batch = 0; batch < BATCHES_AT_ONCE; batch++) if ((await indexBatch()) < BATCH) return true;
  return false;
}

/** Call before reading the index: a list that silently lacked the newest events would mislead. */
export async function catchUp(): Promise<void> {
  if (await indexNewEvents()) return;
  const left = (await db().indexQueue.count()).toLocaleString("en");
  throw new Refusal("unavailable", `History is still indexing ${left} events. Try again in a moment.`);
}
