import type { Tx } from "../db/client";
import { keyedHash } from "../keys";
import type { EventType, NewEvent } from "./events";

/** These change nothing, so a caller can repeat them without end. */
const FOLDED = new Set<EventType>([
  "action.decision_refused",
  "action.undo_refused",
  "action.ran_unreleased",
  "action.calls_not_recorded",
  "channel.refused",
  "whatsapp.refused",
]);

/**
 * Counts a refusal, and gives the event to record: the first time, the 10th, the 100th and so on, and whenever
 * its alert has been acknowledged. The others only raise the count, which stays with the first event.
 */
export async function foldRepeat(tx: Tx, event: NewEvent & { id: string }): Promise<NewEvent | undefined> {
  const { id, type, actor, actionId, facts, content, alert } = event;
  if (!FOLDED.has(type)) return event;
  const key = keyedHash("digest", JSON.stringify([type, actor.id, actionId, facts, content]));
  const [{ times }] = await tx.$queryRaw<[{ times: number }]>`
    INSERT INTO "RefusalCount" AS c (key, "eventId", times) VALUES (${key}, ${id}::uuid, 1)
    ON CONFLICT (key) DO UPDATE SET times = c.times + 1 RETURNING times`;
  if (times === 1) return event;
  const counted = { ...event, facts: { ...facts, times } };
  if (/^10+$/.test(String(times))) return counted;
  if (!alert) return undefined;
  const data = { occurrences: { increment: 1 } };
  const { count } = await tx.alert.updateMany({ where: { openKey: alert.key }, data });
  return count === 0 ? counted : undefined;
}
