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
