-- CreateEnum
CREATE TYPE "Comparison" AS ENUM ('awaited', 'same', 'partly');

-- AlterTable
ALTER TABLE "TrackedFile" ADD COLUMN "mode" INTEGER;

-- AlterTable
ALTER TABLE "FileVersion" ADD COLUMN "beforeMode" INTEGER,
ADD COLUMN "comparison" "Comparison",
ADD COLUMN "mode" INTEGER,
ADD COLUMN "notBefore" TIMESTAMPTZ(3);

-- CreateTable
CREATE TABLE "UnkeptFile" (
    "profileId" UUID NOT NULL,
    "path" TEXT NOT NULL,
    "stamp" TEXT,
    "addedAt" TIMESTAMPTZ(3) NOT NULL,
    "changedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "UnkeptFile_pkey" PRIMARY KEY ("profileId","path")
);

-- CreateIndex
CREATE INDEX "FileVersion_comparison_idx" ON "FileVersion"("comparison");

-- AddForeignKey
ALTER TABLE "UnkeptFile" ADD CONSTRAINT "UnkeptFile_profileId_fkey" FOREIGN KEY ("profileId") REFERENCES "Profile"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- An open incident counted from when its change was reported. The last earlier listing that left a trace is the evidence there is.
UPDATE "Incident" i SET "since" = LEAST(i."since", COALESCE((
    SELECT max(earlier."at") - interval '30 seconds' FROM "FileVersion" earlier
    WHERE earlier."profileId" = bad."profileId" AND earlier."at" < bad."at" AND earlier."source" IN ('baseline', 'outside', 'released_call')
  ), 'epoch'))
FROM "FileVersion" bad WHERE bad."id" = i."firstBadId" AND i."closedAt" IS NULL;
