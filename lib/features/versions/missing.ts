import type { Tx } from "@/lib/services/db/client";

/** Whether retention has reached this time. Its row is enough to word a message, though it proves nothing. */
export async function isPastRetention(tx: Tx, at: Date): Promise<boolean> {
  return (await tx.retention.count({ where: { before: { gt: at } } })) > 0;
}
