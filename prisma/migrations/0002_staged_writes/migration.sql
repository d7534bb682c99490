-- CreateEnum
CREATE TYPE "Subsystem" AS ENUM ('skills', 'memory');

-- CreateEnum
CREATE TYPE "StagedStatus" AS ENUM ('ready', 'stale', 'too_large', 'invalid', 'unreadable');

-- CreateEnum
CREATE TYPE "JobKind" AS ENUM ('apply', 'discard');

-- CreateEnum
CREATE TYPE "VersionSource" AS ENUM ('baseline', 'approved', 'released_call', 'ledger', 'outside');

-- AlterTable
ALTER TABLE "Host" ADD COLUMN     "lastSeenAt" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "Action" ADD COLUMN     "discrepancy" TEXT,
ADD COLUMN     "endedAt" TIMESTAMPTZ(3),
ADD COLUMN     "shownLength" INTEGER NOT NULL DEFAULT 0;

-- CreateTable
CREATE TABLE "Profile" (
    "id" UUID NOT NULL,
    "hostId" UUID NOT NULL,
    "home" TEXT NOT NULL,
    "agentId" UUID NOT NULL,
    "skillsGate" BOOLEAN,
    "memoryGate" BOOLEAN,
    "problems" TEXT[],
    "listedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Profile_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Content" (
    "id" TEXT NOT NULL,
    "sealed" BYTEA NOT NULL,
    "usedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Content_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "StagedWrite" (
    "actionId" UUID NOT NULL,
    "profileId" UUID NOT NULL,
    "openKey" TEXT,
    "subsystem" "Subsystem" NOT NULL,
    "recordId" TEXT NOT NULL,
    "recordContentId" TEXT NOT NULL,
    "revision" TEXT NOT NULL,
    "status" "StagedStatus" NOT NULL,
    "cause" TEXT,
    "target" TEXT NOT NULL,
    "origin" TEXT NOT NULL,
    "stagedAt" TIMESTAMPTZ(3) NOT NULL,
    "files" JSONB NOT NULL,
    "contentIds" TEXT[],
    "shown" TEXT NOT NULL,
    "linesAdded" INTEGER NOT NULL,
    "linesRemoved" INTEGER NOT NULL,
    "dependsOn" TEXT[],
    "conflictsWith" TEXT[],
    "sealedJob" BYTEA NOT NULL,

    CONSTRAINT "StagedWrite_pkey" PRIMARY KEY ("actionId")
);

-- CreateTable
CREATE TABLE "StagedOrigin" (
    "agentId" UUID NOT NULL,
    "recordId" TEXT NOT NULL,
    "actionId" UUID NOT NULL,
    "session" TEXT,

    CONSTRAINT "StagedOrigin_pkey" PRIMARY KEY ("agentId","recordId")
);

-- CreateTable
CREATE TABLE "HostJob" (
    "id" UUID NOT NULL,
    "hostId" UUID NOT NULL,
    "actionId" UUID NOT NULL,
    "kind" "JobKind" NOT NULL,
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "HostJob_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "TrackedFile" (
    "profileId" UUID NOT NULL,
    "path" TEXT NOT NULL,
    "contentId" TEXT,
    "changedAt" TIMESTAMPTZ(3) NOT NULL,
    "source" "VersionSource" NOT NULL,

    CONSTRAINT "TrackedFile_pkey" PRIMARY KEY ("profileId","path")
);

-- CreateTable
CREATE TABLE "FileVersion" (
    "id" UUID NOT NULL,
    "profileId" UUID NOT NULL,
    "path" TEXT NOT NULL,
    "beforeId" TEXT,
    "contentId" TEXT,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "source" "VersionSource" NOT NULL,
    "actionId" UUID,
    "ledgerId" TEXT,
    "ledgerActor" TEXT,
    "ledgerSession" TEXT,

    CONSTRAINT "FileVersion_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "Profile_hostId_home_key" ON "Profile"("hostId", "home");

-- CreateIndex
CREATE UNIQUE INDEX "StagedWrite_openKey_key" ON "StagedWrite"("openKey");

-- CreateIndex
CREATE INDEX "StagedWrite_profileId_recordId_idx" ON "StagedWrite"("profileId", "recordId");

-- CreateIndex
CREATE UNIQUE INDEX "HostJob_actionId_key" ON "HostJob"("actionId");

-- CreateIndex
CREATE INDEX "HostJob_hostId_finishedAt_idx" ON "HostJob"("hostId", "finishedAt");

-- CreateIndex
CREATE INDEX "FileVersion_actionId_idx" ON "FileVersion"("actionId");

-- CreateIndex
CREATE UNIQUE INDEX "FileVersion_profileId_path_ledgerId_key" ON "FileVersion"("profileId", "path", "ledgerId");

-- CreateIndex
CREATE INDEX "Action_session_createdAt_idx" ON "Action"("session", "createdAt");

-- AddForeignKey
ALTER TABLE "Profile" ADD CONSTRAINT "Profile_hostId_fkey" FOREIGN KEY ("hostId") REFERENCES "Host"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Profile" ADD CONSTRAINT "Profile_agentId_fkey" FOREIGN KEY ("agentId") REFERENCES "Agent"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "StagedWrite" ADD CONSTRAINT "StagedWrite_actionId_fkey" FOREIGN KEY ("actionId") REFERENCES "Action"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "StagedWrite" ADD CONSTRAINT "StagedWrite_profileId_fkey" FOREIGN KEY ("profileId") REFERENCES "Profile"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "HostJob" ADD CONSTRAINT "HostJob_hostId_fkey" FOREIGN KEY ("hostId") REFERENCES "Host"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "HostJob" ADD CONSTRAINT "HostJob_actionId_fkey" FOREIGN KEY ("actionId") REFERENCES "Action"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TrackedFile" ADD CONSTRAINT "TrackedFile_profileId_fkey" FOREIGN KEY ("profileId") REFERENCES "Profile"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "FileVersion" ADD CONSTRAINT "FileVersion_profileId_fkey" FOREIGN KEY ("profileId") REFERENCES "Profile"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "FileVersion" ADD CONSTRAINT "FileVersion_actionId_fkey" FOREIGN KEY ("actionId") REFERENCES "Action"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON "FileVersion"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
