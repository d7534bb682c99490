-- CreateEnum
CREATE TYPE "IncidentStepKind" AS ENUM ('block_loading', 'write_gate', 'disable_skill', 'pause_job', 'lock_folder', 'find_loads', 'roll_back');

-- CreateEnum
CREATE TYPE "IncidentStepStatus" AS ENUM ('waiting', 'sent', 'done', 'left', 'failed', 'manual');

-- CreateEnum
CREATE TYPE "TrialState" AS ENUM ('queued', 'running', 'finished', 'stopped');

-- CreateTable
CREATE TABLE "ConductFeed" (
    "profileId" UUID NOT NULL,
    "conversations" BOOLEAN NOT NULL,
    "problems" JSONB NOT NULL DEFAULT '[]',
    "auditedAt" TIMESTAMPTZ(3),
    "prunedBefore" TIMESTAMPTZ(3),

    CONSTRAINT "ConductFeed_pkey" PRIMARY KEY ("profileId")
);

-- CreateTable
CREATE TABLE "ConductSession" (
    "id" UUID NOT NULL,
    "profileId" UUID NOT NULL,
    "session" TEXT NOT NULL,
    "revision" TEXT NOT NULL,
    "activeAt" TIMESTAMPTZ(3) NOT NULL,
    "turns" INTEGER NOT NULL,
    "findings" INTEGER NOT NULL,
    "counts" JSONB NOT NULL,
    "detail" JSONB NOT NULL,
    "text" JSONB,

    CONSTRAINT "ConductSession_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Incident" (
    "id" UUID NOT NULL,
    "skill" TEXT NOT NULL,
    "openKey" TEXT,
    "profileId" UUID NOT NULL,
    "folder" TEXT NOT NULL,
    "firstBadId" UUID NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "openedBy" TEXT NOT NULL,
    "closedAt" TIMESTAMPTZ(3),
    "closedBy" TEXT,
    "cause" TEXT,
    "canary" JSONB,
    "sealedKept" BYTEA NOT NULL,
    "sealedLast" BYTEA,
    "eventIds" UUID[],

    CONSTRAINT "Incident_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "IncidentContent" (
    "incidentId" UUID NOT NULL,
    "contentId" TEXT NOT NULL,
    "sealed" BYTEA NOT NULL,

    CONSTRAINT "IncidentContent_pkey" PRIMARY KEY ("incidentId","contentId")
);

-- CreateTable
CREATE TABLE "IncidentStep" (
    "id" UUID NOT NULL,
    "incidentId" UUID NOT NULL,
    "kind" "IncidentStepKind" NOT NULL,
    "profileId" UUID,
    "target" TEXT NOT NULL,
    "label" TEXT NOT NULL,
    "lifts" BOOLEAN NOT NULL,
    "status" "IncidentStepStatus" NOT NULL,
    "note" TEXT,
    "personId" UUID,
    "actionId" UUID,
    "requestId" UUID,
    "sealedUndo" BYTEA,
    "sealedData" BYTEA,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "IncidentStep_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Mirror" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "place" TEXT,
    "head" TEXT,
    "pushedAt" TIMESTAMPTZ(3),
    "leasedUntil" TIMESTAMPTZ(3),
    "retryAt" TIMESTAMPTZ(3),
    "failures" INTEGER NOT NULL DEFAULT 0,
    "failingSince" TIMESTAMPTZ(3),
    "cause" TEXT,
    "alerted" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "Mirror_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "MirrorFolder" (
    "profileId" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "copied" BOOLEAN NOT NULL DEFAULT false,
    "awaited" TEXT[],

    CONSTRAINT "MirrorFolder_pkey" PRIMARY KEY ("profileId")
);

-- CreateTable
CREATE TABLE "MirrorChange" (
    "id" UUID NOT NULL,
    "serial" BIGSERIAL NOT NULL,
    "profileId" UUID NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "source" "VersionSource" NOT NULL,
    "actionId" UUID,
    "files" JSONB NOT NULL,
    "contentIds" TEXT[],

    CONSTRAINT "MirrorChange_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Retention" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "eventId" UUID NOT NULL,
    "before" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Retention_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Trial" (
    "id" UUID NOT NULL,
    "actionId" UUID NOT NULL,
    "profileId" UUID NOT NULL,
    "digest" TEXT NOT NULL,
    "skills" TEXT[],
    "laneId" UUID NOT NULL,
    "state" "TrialState" NOT NULL,
    "requestedBy" TEXT NOT NULL,
    "requestedAt" TIMESTAMPTZ(3) NOT NULL,
    "policyVersion" INTEGER,
    "runsDone" INTEGER NOT NULL DEFAULT 0,
    "endedAt" TIMESTAMPTZ(3),
    "report" JSONB,
    "reason" TEXT,

    CONSTRAINT "Trial_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "TrialLane" (
    "id" UUID NOT NULL,
    "hostId" UUID NOT NULL,
    "home" TEXT NOT NULL,
    "taskCount" INTEGER NOT NULL,
    "leasedUntil" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "TrialLane_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "ConductSession_activeAt_id_idx" ON "ConductSession"("activeAt", "id");

-- CreateIndex
CREATE UNIQUE INDEX "ConductSession_profileId_session_key" ON "ConductSession"("profileId", "session");

-- CreateIndex
CREATE UNIQUE INDEX "Incident_openKey_key" ON "Incident"("openKey");

-- CreateIndex
CREATE INDEX "Incident_createdAt_id_idx" ON "Incident"("createdAt", "id");

-- CreateIndex
CREATE INDEX "IncidentStep_incidentId_idx" ON "IncidentStep"("incidentId");

-- CreateIndex
CREATE INDEX "IncidentStep_status_idx" ON "IncidentStep"("status");

-- CreateIndex
CREATE UNIQUE INDEX "MirrorFolder_name_key" ON "MirrorFolder"("name");

-- CreateIndex
CREATE UNIQUE INDEX "MirrorChange_serial_key" ON "MirrorChange"("serial");

-- CreateIndex
CREATE INDEX "Trial_actionId_idx" ON "Trial"("actionId");

-- CreateIndex
CREATE INDEX "Trial_profileId_endedAt_idx" ON "Trial"("profileId", "endedAt");

-- CreateIndex
CREATE INDEX "Trial_state_idx" ON "Trial"("state");

-- CreateIndex
CREATE UNIQUE INDEX "TrialLane_hostId_home_key" ON "TrialLane"("hostId", "home");

-- AddForeignKey
ALTER TABLE "IncidentContent" ADD CONSTRAINT "IncidentContent_incidentId_fkey" FOREIGN KEY ("incidentId") REFERENCES "Incident"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "IncidentStep" ADD CONSTRAINT "IncidentStep_incidentId_fkey" FOREIGN KEY ("incidentId") REFERENCES "Incident"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
