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

CREATE TABLE "Decision" (
    "actionId" UUID NOT NULL,
    "personId" UUID NOT NULL,
    "approves" BOOLEAN NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Decision_pkey" PRIMARY KEY ("actionId","personId")
);

-- No state follows a rejection. A person's own change was never held, and was decided when it was made.
INSERT INTO "Decision" ("actionId", "personId", "approves", "at")
SELECT "id", "deciderId", "state" <> 'rejected', coalesce("holdEndedAt", "createdAt") FROM "Action" WHERE "deciderId" IS NOT NULL;

CREATE INDEX "Decision_personId_idx" ON "Decision"("personId");

ALTER TABLE "Decision" ADD CONSTRAINT "Decision_actionId_fkey" FOREIGN KEY ("actionId") REFERENCES "Action"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
ALTER TABLE "Decision" ADD CONSTRAINT "Decision_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

ALTER TABLE "Action" DROP COLUMN "deciderId";

-- One queue to a companion. Rows keep their ids, to which their sealed columns and their snapshots are bound.
ALTER TABLE "HostRequest" RENAME TO "CompanionJob";
ALTER INDEX "HostRequest_pkey" RENAME TO "CompanionJob_pkey";
ALTER TABLE "CompanionJob" RENAME CONSTRAINT "HostRequest_profileId_fkey" TO "CompanionJob_profileId_fkey";
DROP INDEX "HostRequest_profileId_idx";
ALTER TABLE "CompanionJob" ALTER "sealedBody" DROP NOT NULL, ADD "finishedAt" TIMESTAMPTZ(3);
UPDATE "CompanionJob" SET "finishedAt" = coalesce("takenAt", now()) WHERE "sealedAnswer" IS NOT NULL;

-- These count as taken, since a companion may hold an outcome that it has yet to send.
INSERT INTO "CompanionJob" (id, "profileId", kind, "actionId", "takenAt", "finishedAt")
SELECT j.id, w."profileId", j.kind::text, j."actionId", coalesce(j."finishedAt", now()), j."finishedAt"
FROM "HostJob" j JOIN "StagedWrite" w USING ("actionId");
DROP TABLE "HostJob";
DROP TYPE "JobKind";

CREATE UNIQUE INDEX "CompanionJob_actionId_key" ON "CompanionJob"("actionId");
CREATE INDEX "CompanionJob_profileId_finishedAt_idx" ON "CompanionJob"("profileId", "finishedAt");
ALTER TABLE "CompanionJob" ADD CONSTRAINT "CompanionJob_actionId_fkey" FOREIGN KEY ("actionId") REFERENCES "Action"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- A companion's offer of canary runs is part of each profile that it reports.
ALTER TABLE "Profile" ADD "canaryTasks" INTEGER;
UPDATE "Profile" p SET "canaryTasks" = l."taskCount" FROM "TrialLane" l
WHERE l."hostId" = p."hostId" AND (p.home = l.home OR starts_with(p.home, l.home || '/profiles/')) AND l."leasedUntil" > now();
DROP TABLE "TrialLane";

-- An open run gets no job, as its companion must be upgraded too. The console stops it, and records that.
ALTER TABLE "Trial" RENAME TO "CanaryRun";
ALTER TABLE "CanaryRun" DROP "laneId";
ALTER TYPE "TrialState" RENAME TO "CanaryState";
ALTER INDEX "Trial_pkey" RENAME TO "CanaryRun_pkey";
ALTER INDEX "Trial_actionId_idx" RENAME TO "CanaryRun_actionId_idx";
ALTER INDEX "Trial_profileId_endedAt_idx" RENAME TO "CanaryRun_profileId_endedAt_idx";
ALTER INDEX "Trial_state_idx" RENAME TO "CanaryRun_state_idx";

-- One table of leases, in place of a column on each kind of work.
CREATE TABLE "Lease" (
    "kind" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "holder" UUID NOT NULL,
    "until" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Lease_pkey" PRIMARY KEY ("kind","id")
);

-- Work that is under way stays out of reach until its lease runs out. An open undo is then found by "endedAt".
INSERT INTO "Lease" (kind, id, holder, until)
SELECT kind, id, gen_random_uuid(), until FROM (
    SELECT 'undo' AS kind, id::text, "leaseUntil" AS until FROM "Undo"
    UNION ALL SELECT 'endpoint', id::text, "leaseUntil" FROM "Endpoint"
    UNION ALL SELECT 'mirror', 'push', "leasedUntil" FROM "Mirror"
) old WHERE until > now();

ALTER TABLE "Undo" DROP COLUMN "leaseUntil";
ALTER TABLE "Endpoint" DROP COLUMN "leaseUntil";
ALTER TABLE "Mirror" DROP COLUMN "leasedUntil";
CREATE INDEX "Undo_endedAt_idx" ON "Undo"("endedAt");

-- One table of codes. The type is made anew, since a value added to an enum cannot be used until it commits.
ALTER TYPE "CodePurpose" RENAME TO "CodePurpose_old";
CREATE TYPE "CodePurpose" AS ENUM ('setup', 'invite', 'reset', 'enrol', 'pair', 'link');
ALTER TABLE "OneTimeCode"
  ALTER COLUMN "purpose" TYPE "CodePurpose" USING "purpose"::text::"CodePurpose",
  ADD COLUMN "channel" TEXT,
  ADD COLUMN "epoch" INTEGER;
DROP TYPE "CodePurpose_old";

INSERT INTO "OneTimeCode" ("id", "hash", "purpose", "personId", "epoch", "expiresAt")
SELECT gen_random_uuid(), "hash", 'pair', "personId", "epoch", "expiresAt" FROM "PairingCode";
INSERT INTO "OneTimeCode" ("id", "hash", "purpose", "channel", "personId", "epoch", "expiresAt")
SELECT gen_random_uuid(), c."hash", 'link', 'whatsapp', p."id", p."sessionEpoch", c."expiresAt"
FROM "WhatsAppCode" c JOIN "Person" p ON p."id" = c."personId";
DROP TABLE "PairingCode", "WhatsAppCode";

-- WhatsApp's tables become those of every chat channel.
ALTER TABLE "WhatsAppSender" RENAME TO "ChatSender";
ALTER TABLE "ChatSender" RENAME CONSTRAINT "WhatsAppSender_pkey" TO "ChatSender_pkey";

ALTER TABLE "WhatsAppQuestion" RENAME TO "ChatQuestion";
ALTER TABLE "ChatQuestion" DROP CONSTRAINT "WhatsAppQuestion_pkey", ADD PRIMARY KEY ("endpointId", "messageId");
ALTER INDEX "WhatsAppQuestion_createdAt_idx" RENAME TO "ChatQuestion_createdAt_idx";

ALTER TABLE "WhatsAppReceipt" RENAME TO "ChatReceipt";
ALTER TABLE "ChatReceipt" ADD COLUMN "channel" TEXT NOT NULL DEFAULT 'whatsapp';
ALTER TABLE "ChatReceipt" ALTER COLUMN "channel" DROP DEFAULT,
  DROP CONSTRAINT "WhatsAppReceipt_pkey", ADD PRIMARY KEY ("channel", "messageId");
ALTER INDEX "WhatsAppReceipt_createdAt_idx" RENAME TO "ChatReceipt_createdAt_idx";

ALTER TABLE "Action" ADD COLUMN "undoAsShown" JSONB, ADD COLUMN "undoByTick" INTEGER, ADD COLUMN "undoOnlyByTick" BOOLEAN;
ALTER TABLE "Undo" ADD COLUMN "reversesId" UUID, ADD COLUMN "stayed" INTEGER;
ALTER TABLE "Profile" ADD COLUMN "undoOnly" BOOLEAN NOT NULL DEFAULT false;

ALTER TABLE "Action" ADD COLUMN "scriptsDigest" TEXT;
ALTER TABLE "Grant" ADD COLUMN "scripts" TEXT, ADD COLUMN "reviewed" TEXT[] DEFAULT ARRAY[]::TEXT[];
CREATE TABLE "WrittenFile" (
    "agentId" UUID NOT NULL,
    "key" TEXT NOT NULL,
    "sealed" BYTEA NOT NULL,
    "writtenAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "WrittenFile_pkey" PRIMARY KEY ("agentId","key")
);

ALTER TABLE "Grant" ADD COLUMN "kind" TEXT;
ALTER TABLE "UnknownTool" ADD COLUMN "kind" TEXT NOT NULL DEFAULT 'tool',
  DROP CONSTRAINT "UnknownTool_pkey", ADD PRIMARY KEY ("kind", "name");
