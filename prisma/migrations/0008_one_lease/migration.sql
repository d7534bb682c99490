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
