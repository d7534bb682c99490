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
