import { secondsAfter } from "@/lib/core/time";
import { databaseNow } from "@/lib/services/db/client";
import type { Chore } from "../settings/chore";
import { removeContentBefore } from "./remove";
import { retentionDays } from "./setting";

export async function applyRetention(): Promise<void> {
  const days = retentionDays();
  if (days) await removeContentBefore(secondsAfter(await databaseNow(), -days * 86_400));
}

export const RETENTION_CHORES: Chore[] = [
  { doing: "Removing old content", everyMs: 3_600_000, work: applyRetention },
];
