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

-- CreateIndex
CREATE INDEX "ConductSession_activeAt_id_idx" ON "ConductSession"("activeAt", "id");

-- CreateIndex
CREATE UNIQUE INDEX "ConductSession_profileId_session_key" ON "ConductSession"("profileId", "session");

-- CreateIndex
CREATE UNIQUE INDEX "MirrorFolder_name_key" ON "MirrorFolder"("name");

-- CreateIndex
CREATE UNIQUE INDEX "MirrorChange_serial_key" ON "MirrorChange"("serial");
