import { DAY_SECONDS, secondsAfter } from "@/lib/core/time";
import type { Job } from "@/lib/jobs/scheduler";
import { databaseNow, db } from "@/lib/services/db/client";
import { OUTBOX_TOPIC } from "@/lib/services/outbox";
import { deliverDue } from "./deliver";
import { CHANNELS } from "./registry";

/** Well past the 7 days for which Meta repeats a webhook, and past any nonce, code or tap on Undo. */
const KEPT_SECONDS = 30 * DAY_SECONDS;

async function pruneMessages(): Promise<void> {
  const old = { lt: secondsAfter(await databaseNow(), -KEPT_SECONDS) };
  await db().delivery.deleteMany({ where: { status: { in: ["sent", "failed", "skipped"] }, dueAt: old } });
  await db().chatReceipt.deleteMany({ where: { createdAt: old } });
  await db().chatQuestion.deleteMany({ where: { createdAt: old } });
}

export const CHANNELS_JOBS: Job[] = [
  { doing: "Sending messages", everyMs: 1000, wakeOn: OUTBOX_TOPIC, work: deliverDue },
  { doing: "Pruning the outbox", everyMs: 3_600_000, work: pruneMessages },
  ...CHANNELS.flatMap(({ jobs = [] }) => jobs),
];
