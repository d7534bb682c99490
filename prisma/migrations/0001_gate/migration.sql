-- CreateEnum
CREATE TYPE "Role" AS ENUM ('approver', 'security', 'auditor', 'admin');

-- CreateEnum
CREATE TYPE "ActionKind" AS ENUM ('tool_call', 'staged_write', 'console_change');

-- CreateEnum
CREATE TYPE "State" AS ENUM ('released', 'held', 'blocked', 'approved', 'rejected', 'expired', 'cancelled', 'settled', 'failed', 'unknown', 'reversing', 'undone');

-- CreateEnum
CREATE TYPE "Verdict" AS ENUM ('allow', 'hold', 'block');

-- CreateEnum
CREATE TYPE "DeciderKind" AS ENUM ('person', 'rule', 'grant', 'model');

-- CreateEnum
CREATE TYPE "CodePurpose" AS ENUM ('setup', 'invite', 'reset', 'enrol');

-- CreateTable
CREATE TABLE "Instance" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "secretCheck" TEXT NOT NULL,
    "policyVersion" INTEGER NOT NULL,
    "frozenAt" TIMESTAMPTZ(3),
    "frozenBy" TEXT,
    "frozenReason" TEXT,

    CONSTRAINT "Instance_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Heartbeat" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "upSince" TIMESTAMPTZ(3) NOT NULL,
    "beatAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Heartbeat_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "PolicyVersion" (
    "version" INTEGER NOT NULL,
    "text" TEXT NOT NULL,
    "fileName" TEXT,
    "author" TEXT NOT NULL,
    "note" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "PolicyVersion_pkey" PRIMARY KEY ("version")
);

-- CreateTable
CREATE TABLE "Person" (
    "id" UUID NOT NULL,
    "login" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "role" "Role" NOT NULL,
    "passwordHash" TEXT,
    "active" BOOLEAN NOT NULL DEFAULT true,
    "sessionEpoch" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Person_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Host" (
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Host_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Agent" (
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "hostId" UUID,
    "adapter" TEXT,
    "reachesDataFolder" BOOLEAN,
    "otherHooks" JSONB,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Agent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Token" (
    "id" UUID NOT NULL,
    "hash" TEXT NOT NULL,
    "hint" TEXT NOT NULL,
    "personId" UUID,
    "agentId" UUID,
    "hostId" UUID,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "lastUsedAt" TIMESTAMPTZ(3),
    "revokedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Token_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "OneTimeCode" (
    "id" UUID NOT NULL,
    "hash" TEXT NOT NULL,
    "purpose" "CodePurpose" NOT NULL,
    "role" "Role",
    "login" TEXT,
    "personId" UUID,
    "issuerId" UUID,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "spentAt" TIMESTAMPTZ(3),

    CONSTRAINT "OneTimeCode_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "SignInThrottle" (
    "key" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL,
    "windowEnd" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "SignInThrottle_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "Action" (
    "id" UUID NOT NULL,
    "kind" "ActionKind" NOT NULL,
    "state" "State" NOT NULL,
    "verdict" "Verdict" NOT NULL,
    "score" INTEGER NOT NULL,
    "rule" TEXT NOT NULL,
    "headline" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "agentId" UUID NOT NULL,
    "session" TEXT,
    "policyVersion" INTEGER NOT NULL,
    "digest" TEXT NOT NULL,
    "looseDigest" TEXT NOT NULL,
    "idempotencyKey" TEXT,
    "requestDigest" TEXT,
    "claimKey" TEXT,
    "subjects" TEXT[],
    "keepsResult" BOOLEAN NOT NULL,
    "sealedArgs" BYTEA,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "expiresAt" TIMESTAMPTZ(3),
    "dueAt" TIMESTAMPTZ(3),
    "polledUntil" TIMESTAMPTZ(3),
    "holdEndedAt" TIMESTAMPTZ(3),
    "deciderKind" "DeciderKind",
    "deciderId" UUID,
    "deciderModel" TEXT,
    "reason" TEXT,
    "retryAfter" INTEGER,
    "rejectionId" UUID,
    "repeats" INTEGER NOT NULL DEFAULT 0,
    "undoUntil" TIMESTAMPTZ(3),

    CONSTRAINT "Action_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RateWindow" (
    "agentId" UUID NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "calls" INTEGER NOT NULL,
    "changes" INTEGER NOT NULL,

    CONSTRAINT "RateWindow_pkey" PRIMARY KEY ("agentId")
);

-- CreateTable
CREATE TABLE "BrowserPage" (
    "agentId" UUID NOT NULL,
    "session" TEXT NOT NULL,
    "origin" TEXT NOT NULL,

    CONSTRAINT "BrowserPage_pkey" PRIMARY KEY ("agentId","session")
);

-- CreateTable
CREATE TABLE "UnknownTool" (
    "name" TEXT NOT NULL,
    "calls" INTEGER NOT NULL,
    "lastSeenAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "UnknownTool_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "AuditEvent" (
    "id" UUID NOT NULL,
    "serial" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "type" TEXT NOT NULL,
    "actionId" UUID,
    "entry" TEXT NOT NULL,

    CONSTRAINT "AuditEvent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AuditContent" (
    "eventId" UUID NOT NULL,
    "salt" TEXT NOT NULL,
    "body" TEXT NOT NULL,

    CONSTRAINT "AuditContent_pkey" PRIMARY KEY ("eventId")
);

-- CreateTable
CREATE TABLE "Alert" (
    "eventId" UUID NOT NULL,
    "openKey" TEXT,
    "message" TEXT NOT NULL,
    "occurrences" INTEGER NOT NULL DEFAULT 1,
    "acknowledgedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Alert_pkey" PRIMARY KEY ("eventId")
);

-- CreateIndex
CREATE UNIQUE INDEX "Person_login_key" ON "Person"("login");

-- CreateIndex
CREATE UNIQUE INDEX "Host_name_key" ON "Host"("name");

-- CreateIndex
CREATE UNIQUE INDEX "Agent_name_key" ON "Agent"("name");

-- CreateIndex
CREATE UNIQUE INDEX "Token_hash_key" ON "Token"("hash");

-- CreateIndex
CREATE UNIQUE INDEX "OneTimeCode_hash_key" ON "OneTimeCode"("hash");

-- CreateIndex
CREATE INDEX "Action_createdAt_id_idx" ON "Action"("createdAt", "id");

-- CreateIndex
CREATE INDEX "Action_agentId_createdAt_idx" ON "Action"("agentId", "createdAt");

-- CreateIndex
CREATE INDEX "Action_state_dueAt_idx" ON "Action"("state", "dueAt");

-- CreateIndex
CREATE INDEX "Action_digest_createdAt_idx" ON "Action"("digest", "createdAt");

-- CreateIndex
CREATE INDEX "Action_expiresAt_idx" ON "Action"("expiresAt");

-- CreateIndex
CREATE UNIQUE INDEX "Action_agentId_idempotencyKey_key" ON "Action"("agentId", "idempotencyKey");

-- CreateIndex
CREATE INDEX "AuditEvent_actionId_idx" ON "AuditEvent"("actionId");

-- CreateIndex
CREATE UNIQUE INDEX "Alert_openKey_key" ON "Alert"("openKey");

-- AddForeignKey
ALTER TABLE "Agent" ADD CONSTRAINT "Agent_hostId_fkey" FOREIGN KEY ("hostId") REFERENCES "Host"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Token" ADD CONSTRAINT "Token_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Token" ADD CONSTRAINT "Token_agentId_fkey" FOREIGN KEY ("agentId") REFERENCES "Agent"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Token" ADD CONSTRAINT "Token_hostId_fkey" FOREIGN KEY ("hostId") REFERENCES "Host"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "OneTimeCode" ADD CONSTRAINT "OneTimeCode_personId_fkey" FOREIGN KEY ("personId") REFERENCES "Person"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Action" ADD CONSTRAINT "Action_agentId_fkey" FOREIGN KEY ("agentId") REFERENCES "Agent"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Action" ADD CONSTRAINT "Action_deciderId_fkey" FOREIGN KEY ("deciderId") REFERENCES "Person"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "AuditContent" ADD CONSTRAINT "AuditContent_eventId_fkey" FOREIGN KEY ("eventId") REFERENCES "AuditEvent"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Alert" ADD CONSTRAINT "Alert_eventId_fkey" FOREIGN KEY ("eventId") REFERENCES "AuditEvent"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

ALTER TABLE "Instance" ADD CONSTRAINT "Instance_is_one_row" CHECK (id = 1);
ALTER TABLE "Token" ADD CONSTRAINT "Token_has_one_owner" CHECK (num_nonnulls("personId", "agentId", "hostId") = 1);

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION '% is append-only: % is refused', TG_TABLE_NAME, TG_OP USING ERRCODE = 'insufficient_privilege';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON "AuditEvent"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON "PolicyVersion"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
-- Deleting content is how it is pruned.
CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON "AuditContent"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Or a session in the replica role would skip them.
ALTER TABLE "AuditEvent" ENABLE ALWAYS TRIGGER append_only;
ALTER TABLE "PolicyVersion" ENABLE ALWAYS TRIGGER append_only;
ALTER TABLE "AuditContent" ENABLE ALWAYS TRIGGER append_only;

-- A function, so that a change and its record can be one statement.
CREATE FUNCTION record_event(event jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  event_id uuid := event->>'id';
  moment timestamptz := date_trunc('milliseconds', clock_timestamp());
BEGIN
  INSERT INTO "AuditEvent" (id, at, type, "actionId", entry)
  VALUES (event_id, moment, event->>'type', (event->>'actionId')::uuid,
    '{"v":1,"at":"' || to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') || '",' || substr(event->>'entry', 2));

  IF event->>'body' IS NOT NULL THEN
    INSERT INTO "AuditContent" ("eventId", salt, body) VALUES (event_id, event->>'salt', event->>'body');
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
