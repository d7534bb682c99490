import { db } from "@/lib/services/db/client";

/** As if every holder had died or stalled for longer than its lease. */
export async function expireLeases() {
  await db().$executeRaw`UPDATE "Lease" SET until = now() - interval '1 second'`;
}
