import type { Job } from "@/lib/jobs/scheduler";
import { db } from "@/lib/services/db/client";
import { OUTBOX_TOPIC } from "@/lib/services/outbox";
import { deliverDue } from "./deliver";

const KEPT_DAYS = 30;

async function pruneDeliveries(): Promise<void> {
  await db().$executeRaw`
    DELETE FROM "Delivery" WHERE status IN ('sent', 'failed', 'skipped') AND "dueAt" < now() - make_interval(days => ${KEPT_DAYS}::int)`;
}

export const CHANNELS_JOBS: Job[] = [
  {
    doing: "Sending messages",
    everyMs: 1000,
    wakeOn: OUTBOX_TOPIC,
    work: async () => void (await deliverDue()),
  },
  { doing: "Pruning the outbox", everyMs: 3_600_000, work: pruneDeliveries },
];
