import { db, transaction } from "@/lib/services/db/client";
import { setStorageFault, storageFault, storageRefusal } from "@/lib/services/db/storage-fault";

export { storageRefusal };

/** Writes nothing: a database that cannot store is known from the writes that it has refused. */
export async function checkHealth(): Promise<void> {
  const refusal = storageRefusal();
  if (refusal) throw refusal;
  await db().$queryRaw`SELECT 1`;
}

/**
 * Ends a storage fault once 4 MB, more than any call needs, can be written. The heartbeat cannot show that, since it
 * rewrites a page that it already has, and a replica that is out of its load balancer gets no calls to try.
 */
export async function checkRecovery(): Promise<void> {
  if (!storageFault()) return;
  await transaction(async (tx) => {
    await tx.$executeRaw`
      CREATE UNLOGGED TABLE _room_probe AS SELECT repeat('x', 1000) FROM generate_series(1, 4000)`;
    await tx.$executeRaw`DROP TABLE _room_probe`;
  });
  setStorageFault(undefined);
}
