import { secondsAfter } from "@/lib/core/time";
import type { Job } from "@/lib/jobs/scheduler";
import { databaseNow, db } from "@/lib/services/db/client";
import { removeContentBefore } from "./remove";
import { retentionDays } from "./setting";

export async function applyRetention(): Promise<void> {
  const days = retentionDays();
  if (!days) return;
  const due = secondsAfter(await databaseNow(), -days * 86_400);
  // An open incident reads what every session did since its skill went bad.
  const { _min: needed } = await db().incident.aggregate({
    where: { closedAt: null },
    _min: { since: true },
  });
  await removeContentBefore(needed.since && needed.since < due ? needed.since : due);
}

export const RETENTION_JOBS: Job[] = [
  { doing: "Removing old content", everyMs: 3_600_000, work: applyRetention },
];
