import { join } from "node:path";
import { expect, it } from "vitest";
import { loadBackup } from "@/lib/services/backup/load";
import { checkBackup, migrationsOf } from "@/lib/services/backup/read";
import { applyMigrations, readMigrations, withMigrationLock } from "@/lib/services/db/migrate";
import { createEmptyDatabase, MIGRATIONS } from "@/test/postgres";

const STORED = join(
  import.meta.dirname,
  "../../../test/stored/machines/0004_conduct_incidents/database.jsonl",
);

// That the open jobs are then carried out is in test/stored/machines/machine.test.ts.
it("carries every job and canary run of the three earlier queues over", async () => {
  const [backup, migrations] = [await checkBackup(STORED), readMigrations(MIGRATIONS)];
  await withMigrationLock(await createEmptyDatabase(), async (client) => {
    const rows = async (sql: string) => (await client.query(`${sql} ORDER BY 1`)).rows;
    await applyMigrations(client, migrationsOf(backup, migrations));
    expect(await loadBackup(client, backup)).toEqual([]);
    await client.query(`
      INSERT INTO "HostRequest" (id, "profileId", kind, "sealedBody", "sealedAnswer", "takenAt")
        SELECT gen_random_uuid(), id, 'pause_job', 'asked', 'answered', now() FROM "Profile";
      INSERT INTO "TrialLane" SELECT id, "hostId", home, 3, '2100-01-01Z' FROM "Profile" WHERE home LIKE '%/hermes';
      INSERT INTO "Trial" (id, "actionId", "profileId", digest, skills, "laneId", state, "requestedBy", "requestedAt", report)
        SELECT gen_random_uuid(), "actionId", "profileId", 'd', '{a}', "profileId", 'finished', 'Ann', now(), '{"format": 1}'
        FROM "StagedWrite"`);
    const requests = await rows(`SELECT * FROM "HostRequest"`);
    const staged = await rows(`
      SELECT j.id, kind, "actionId", "profileId", "finishedAt" FROM "HostJob" j JOIN "StagedWrite" USING ("actionId")`);
    const runs = (await rows(`SELECT * FROM "Trial"`)).map(({ laneId: _lane, ...run }) => run);
    expect([requests.length, staged.length, runs.length]).not.toContain(0);

    await applyMigrations(client, migrations);
    expect(await rows(`SELECT * FROM "CompanionJob" WHERE "sealedBody" IS NOT NULL`)).toEqual(
      requests.map((row) => ({ ...row, finishedAt: row.sealedAnswer && row.takenAt })),
    );
    expect(await rows(`SELECT * FROM "CompanionJob" WHERE "sealedBody" IS NULL`)).toMatchObject(
      staged.map((row) => ({ ...row, takenAt: expect.any(Date) })),
    );
    expect(await rows(`SELECT * FROM "CanaryRun"`)).toEqual(runs);
    expect(await rows(`SELECT "canaryTasks" FROM "Profile"`)).toEqual([
      { canaryTasks: 3 },
      { canaryTasks: null },
    ]);
  });
});
