import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { startPglite } from "@/cli/launcher/database/pglite";
import { closeDb, db } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { migrate } from "@/lib/services/db/migrate";
import { expireLeases } from "@/test/leases";
import { createTestDatabase, MIGRATIONS } from "@/test/postgres";
import { Lease, type LeaseEnd } from "./lease";

const free = (lease: Lease, most = 10) => lease.free(Prisma.sql`SELECT unnest(ARRAY['a', 'b']) AS id`, most);

/** Takes `a`, and holds it until it is told to end. */
async function hold(lease: Lease) {
  let holder: { renew(): Promise<boolean>; finish(end: LeaseEnd): void } | undefined;
  const ran = lease.run("a", (renew) => new Promise((finish) => (holder = { renew, finish })));
  const { renew, finish } = await vi.waitUntil(() => holder, { timeout: 20_000 });
  return { renew, end: () => (finish("done"), ran) };
}

describe.each(["cluster", "pglite"])("a lease on %s", (storage) => {
  let stop: (() => Promise<void>) | undefined;
  beforeAll(async () => {
    process.env.COUNTERSIGN_STORAGE = storage;
    if (storage === "cluster") return void (process.env.DATABASE_URL = await createTestDatabase());
    const folder = mkdtempSync(join(tmpdir(), "countersign-test-"));
    const embedded = await startPglite(folder);
    stop = () => embedded.stop().finally(() => rmSync(folder, { recursive: true }));
    await migrate((process.env.DATABASE_URL = embedded.url), MIGRATIONS);
  });
  afterAll(() => closeDb().then(stop));

  it("goes to one of many who ask at once", async () => {
    const [lease, work] = [new Lease("race", 600), vi.fn(async () => "later" as const)];
    await Promise.all(Array.from({ length: 8 }, () => lease.run("a", work)));
    expect(work).toHaveBeenCalledOnce();
    expect([await free(lease), await free(new Lease("other", 600))]).toEqual([["b"], ["a", "b"]]);
  });

  it("is left to run out after an error, and its work then waits behind what was never tried", async () => {
    const lease = new Lease("error", 600);
    await expect(lease.run("a", () => Promise.reject(new Error("Down")))).rejects.toThrow("Down");
    expect(await free(lease)).toEqual(["b"]);
    await expireLeases();
    expect([await free(lease), await free(lease, 1)]).toEqual([["b", "a"], ["b"]]);
  });

  it("is taken over once it has run out, and its old holder can neither renew nor release it", async () => {
    const lease = new Lease("takeover", 600);
    const slow = await hold(lease);
    await expireLeases();
    const next = await hold(lease);
    expect([await slow.renew(), await next.renew()]).toEqual([false, true]);
    await slow.end();
    expect(await free(lease)).toEqual(["b"]);
    await next.end();
    expect(await free(lease)).toEqual(["a", "b"]);
  });

  it("is renewed while its work runs, and leaves no row of its own or of work long ended", async () => {
    const holder = await hold(new Lease("long", 1));
    await db().lease.updateMany({ data: { until: new Date(0) } });
    await vi.waitUntil(() => db().lease.count({ where: { until: { gt: new Date(0) } } }), {
      timeout: 20_000,
    });
    await holder.end();
    expect(await db().lease.count()).toBe(0);
  });
});
