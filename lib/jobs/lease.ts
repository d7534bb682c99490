import { randomUUID } from "node:crypto";
import { db } from "@/lib/services/db/client";
import type { Prisma } from "@/lib/services/db/generated/client";

/** `later` leaves the lease to run out, which is the pause before the next attempt. So does an error. */
export type LeaseEnd = "done" | "later";

/**
 * Keeps other replicas off work that spans several transactions, by the database's clock. Work that is one
 * transaction takes `lockByName` instead. A slow holder can lose its lease and still be running, so whatever must
 * happen only once also needs a conditional update of its own.
 */
export class Lease {
  /** A replica that dies holds up its work for `seconds`. */
  constructor(
    readonly kind: string,
    readonly seconds: number,
  ) {}

  /** Of the ids that `due` selects as `id`, those that nobody holds. The ones never tried come first. */
  async free(due: Prisma.Sql, most: number): Promise<string[]> {
    const rows = await db().$queryRaw<{ id: string }[]>`
      SELECT due.id FROM (${due}) due LEFT JOIN "Lease" l ON l.kind = ${this.kind} AND l.id = due.id::text
      WHERE l.until IS NULL OR l.until <= now() ORDER BY l.until NULLS FIRST, due.id LIMIT ${most}`;
    return rows.map(({ id }) => id);
  }

  /**
   * Does nothing if another holds the id. Otherwise runs `work` and renews the lease meanwhile. Another may have
   * just finished, so `work` reads what is left to do. Its `renew` says whether the lease is still its own.
   */
  async run(id: string, work: (renew: () => Promise<boolean>) => Promise<LeaseEnd>): Promise<void> {
    const { kind, seconds } = this;
    const holder = randomUUID();
    const taken = await db().$executeRaw`
      INSERT INTO "Lease" AS l (kind, id, holder, until)
      VALUES (${kind}, ${id}, ${holder}::uuid, now() + make_interval(secs => ${seconds}::float8))
      ON CONFLICT (kind, id) DO UPDATE SET holder = excluded.holder, until = excluded.until WHERE l.until <= now()`;
    if (taken === 0) return;

    const renew = async (): Promise<boolean> =>
      (await db().$executeRaw`
        UPDATE "Lease" SET until = now() + make_interval(secs => ${seconds}::float8) WHERE holder = ${holder}::uuid`) >
      0;
    const renewing = setInterval(() => void renew().catch(() => undefined), (seconds * 1000) / 3);
    if ((await work(renew).finally(() => clearInterval(renewing))) === "later") return;
    // With it go the leases that were left to run out on work which then ended.
    await db().$executeRaw`
      DELETE FROM "Lease" WHERE holder = ${holder}::uuid OR until < now() - interval '1 hour'`;
  }
}
