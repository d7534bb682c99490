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
