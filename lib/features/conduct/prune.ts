import type { Tx } from "@/lib/services/db/client";

/**
 * Deletes the sessions that were last active before `olderThan`, with their findings and text, and gives their
 * number. Hosts still have those sessions, so the time is kept, and they are not taken again unless they grow.
 */
export async function pruneConduct(tx: Tx, olderThan: Date): Promise<number> {
  await tx.conductFeed.updateMany({
    where: { OR: [{ prunedBefore: null }, { prunedBefore: { lt: olderThan } }] },
    data: { prunedBefore: olderThan },
  });
  return (await tx.conductSession.deleteMany({ where: { activeAt: { lt: olderThan } } })).count;
}
