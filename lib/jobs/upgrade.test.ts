import { expect, it } from "vitest";
import { loadBackup } from "@/lib/services/backup/load";
import { checkBackup, migrationsOf } from "@/lib/services/backup/read";
import { applyMigrations, readMigrations, withMigrationLock } from "@/lib/services/db/migrate";
import { createEmptyDatabase, MIGRATIONS } from "@/test/postgres";
import { STORED_CONSOLES } from "@/test/stored/consoles";

it("carries over the leases that have not run out, and leaves their work as it was", async () => {
  const stored = STORED_CONSOLES.find(({ name }) => name === "0004_conduct_incidents")!;
  const [backup, migrations] = [await checkBackup(stored.database), readMigrations(MIGRATIONS)];
  await withMigrationLock(await createEmptyDatabase(), async (client) => {
    const rows = async (sql: string) => (await client.query(sql)).rows;
    await applyMigrations(client, migrationsOf(backup, migrations));
    expect(await loadBackup(client, backup)).toEqual([]);
    await client.query(`
      UPDATE "Undo" SET status = 'unknown', "endedAt" = NULL, "endEventId" = NULL, "leaseUntil" = '2100-01-01Z';
      INSERT INTO "Mirror" (head, "leasedUntil") VALUES ('abc', '2100-01-01Z');
      INSERT INTO "Endpoint" (id, channel, label, "leaseUntil") VALUES
        (gen_random_uuid(), 'webhook', 'busy', '2100-01-01Z'), (gen_random_uuid(), 'webhook', 'left', '2000-01-01Z')`);
    const work = () =>
      Promise.all(
        ["Undo", "Mirror", "Endpoint"].map(async (table) =>
          (await rows(`SELECT * FROM "${table}" ORDER BY id`)).map(
            ({ leaseUntil: _one, leasedUntil: _other, ...row }) => row,
          ),
        ),
      );
    const before = await work();

    await applyMigrations(client, migrations);
    expect(await work()).toMatchObject(before);
    const until = new Date("2100-01-01Z");
    expect(await rows(`SELECT kind, id, until FROM "Lease" ORDER BY kind`)).toEqual([
      { kind: "endpoint", id: before[2]!.find(({ label }) => label === "busy").id, until },
      { kind: "mirror", id: "push", until },
      ...before[0]!.map(({ id }) => ({ kind: "undo", id, until })),
    ]);
  });
});
