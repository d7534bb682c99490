import { Refusal } from "@/lib/core/refusal";
import { countOf } from "@/lib/core/text/words";

const MOST_DAYS = 36_500;

/** How many days content is kept. Undefined keeps it for ever. */
export function retentionDays(): number | undefined {
  const text = process.env.COUNTERSIGN_RETENTION_DAYS?.trim();
  if (!text) return undefined;
  const days = /^\d+$/.test(text) ? Number(text) : 0;
  if (days >= 1 && days <= MOST_DAYS) return days;
  throw new Refusal(
    "invalid",
    `COUNTERSIGN_RETENTION_DAYS must be a whole number from 1 to ${MOST_DAYS}, not "${text}". Unset it to keep everything.`,
  );
}

export function retentionNotices(): string[] {
  const days = retentionDays();
  return days ? [`Retention is on: content is removed for good after ${countOf(days, "day")}.`] : [];
}
