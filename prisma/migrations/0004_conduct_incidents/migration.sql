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

-- CreateIndex
CREATE INDEX "ConductSession_activeAt_id_idx" ON "ConductSession"("activeAt", "id");

-- CreateIndex
CREATE UNIQUE INDEX "ConductSession_profileId_session_key" ON "ConductSession"("profileId", "session");
