ALTER TABLE "Instance" ADD COLUMN "restoredFrom" TIMESTAMPTZ(3);

CREATE TABLE "Session" (
    "id" UUID NOT NULL,
    "hash" TEXT NOT NULL,
    "personId" UUID NOT NULL,
    "epoch" INTEGER NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "Session_hash_key" ON "Session"("hash");

ALTER TABLE "Session" ADD CONSTRAINT "Session_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

ALTER TABLE "Agent" ADD COLUMN "gateChangedAt" TIMESTAMPTZ(3), ADD COLUMN "gateChange" TEXT;

CREATE TYPE "Comparison" AS ENUM ('awaited', 'same', 'partly');

ALTER TABLE "TrackedFile" ADD COLUMN "mode" INTEGER;

ALTER TABLE "FileVersion" ADD COLUMN "beforeMode" INTEGER,
ADD COLUMN "comparison" "Comparison",
ADD COLUMN "mode" INTEGER,
ADD COLUMN "notBefore" TIMESTAMPTZ(3);

CREATE TABLE "UnkeptFile" (
    "profileId" UUID NOT NULL,
    "path" TEXT NOT NULL,
    "stamp" TEXT,
    "addedAt" TIMESTAMPTZ(3) NOT NULL,
    "changedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "UnkeptFile_pkey" PRIMARY KEY ("profileId","path")
);

CREATE INDEX "FileVersion_comparison_idx" ON "FileVersion"("comparison");

ALTER TABLE "UnkeptFile" ADD CONSTRAINT "UnkeptFile_profileId_fkey" FOREIGN KEY ("profileId") REFERENCES "Profile"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- An open incident counted from when its change was reported. The last earlier listing that left a trace is the evidence there is.
UPDATE "Incident" i SET "since" = LEAST(i."since", COALESCE((
    SELECT max(earlier."at") - interval '30 seconds' FROM "FileVersion" earlier
    WHERE earlier."profileId" = bad."profileId" AND earlier."at" < bad."at" AND earlier."source" IN ('baseline', 'outside', 'released_call')
  ), 'epoch'))
FROM "FileVersion" bad WHERE bad."id" = i."firstBadId" AND i."closedAt" IS NULL;

ALTER TABLE "AuditContent" ALTER "body" DROP NOT NULL, ADD "deflated" BYTEA,
  ADD CONSTRAINT "AuditContent_one_body" CHECK (("body" IS NULL) <> ("deflated" IS NULL));

CREATE TABLE "RefusalCount" (
    "key" TEXT NOT NULL,
    "eventId" UUID NOT NULL,
    "times" INTEGER NOT NULL,

    CONSTRAINT "RefusalCount_pkey" PRIMARY KEY ("key")
);
CREATE UNIQUE INDEX "RefusalCount_eventId_key" ON "RefusalCount"("eventId");

CREATE TABLE "LongText" (
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "id" UUID NOT NULL,
    "filter" BYTEA NOT NULL,

    CONSTRAINT "LongText_pkey" PRIMARY KEY ("createdAt","id")
);

DROP INDEX "Action_deciderId_createdAt_idx", "Action_grantId_createdAt_idx", "EventIndex_session_at_idx", "EventIndex_at_eventId_idx";
CREATE INDEX "Action_deciderId_createdAt_idx" ON "Action"("deciderId", "createdAt") WHERE "deciderId" IS NOT NULL;
CREATE INDEX "Action_grantId_createdAt_idx" ON "Action"("grantId", "createdAt") WHERE "grantId" IS NOT NULL;
CREATE INDEX "EventIndex_session_at_idx" ON "EventIndex"("session", "at") WHERE session IS NOT NULL;
ALTER TABLE "EventIndex" DROP CONSTRAINT "EventIndex_pkey", ADD CONSTRAINT "EventIndex_pkey" PRIMARY KEY ("at", "eventId");

CREATE FUNCTION numbered_traits(traits text[]) RETURNS int[] LANGUAGE sql IMMUTABLE AS $$
  SELECT array_agg(CASE WHEN trait LIKE 'day=%' THEN -substr(trait, 5)::int ELSE hashtext(trait) & 2147483647 END ORDER BY place)
  FROM unnest(traits) WITH ORDINALITY AS given(trait, place)
$$;
DROP INDEX "ActionIndex_words_traits_idx";
ALTER TABLE "ActionIndex" ALTER "traits" TYPE INTEGER[] USING numbered_traits("traits");
CREATE INDEX "ActionIndex_words_traits_idx" ON "ActionIndex" USING GIN ("words", "traits");
DROP FUNCTION numbered_traits;

CREATE OR REPLACE FUNCTION record_event(event jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  event_id uuid := event->>'id';
  moment timestamptz := date_trunc('milliseconds', clock_timestamp());
BEGIN
  INSERT INTO "AuditEvent" (id, at, type, "actionId", mark, entry)
  VALUES (event_id, moment, event->>'type', (event->>'actionId')::uuid, event->>'mark',
    '{"v":1,"at":"' || to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') || '",' || substr(event->>'entry', 2));

  IF event->>'salt' IS NOT NULL THEN
    INSERT INTO "AuditContent" ("eventId", salt, body, deflated)
    VALUES (event_id, event->>'salt', event->>'body', decode(event->>'deflated', 'base64'));
  END IF;
  IF event->'alert' IS NOT NULL THEN
    INSERT INTO "Alert" AS open ("eventId", "openKey", message)
    VALUES (event_id, event->'alert'->>'key', event->'alert'->>'message')
    ON CONFLICT ("openKey") DO UPDATE SET occurrences = open.occurrences + 1, message = excluded.message;
  END IF;
  IF event->>'quiet' IS DISTINCT FROM 'true' THEN
    PERFORM pg_notify('countersign', coalesce(event->>'actionId', ''));
  END IF;
  RETURN true;
END $$;
