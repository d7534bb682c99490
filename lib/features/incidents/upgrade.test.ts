import { expect, it } from "vitest";
import { loadBackup } from "@/lib/services/backup/load";
import { checkBackup, migrationsOf } from "@/lib/services/backup/read";
import { applyMigrations, readMigrations, withMigrationLock } from "@/lib/services/db/migrate";
import { createEmptyDatabase, MIGRATIONS } from "@/test/postgres";
import { STORED_CONSOLES } from "@/test/stored/consoles";

it("moves the start of an open incident back to the last listing before its change, and leaves a closed one", async () => {
  const stored = STORED_CONSOLES.find(({ name }) => name === "0004_conduct_incidents")!;
  const [backup, migrations] = [await checkBackup(stored.database), readMigrations(MIGRATIONS)];
  await withMigrationLock(await createEmptyDatabase(), async (client) => {
    await applyMigrations(client, migrationsOf(backup, migrations));
    expect(await loadBackup(client, backup)).toEqual([]);
    // The skill was first seen, then changed by an approved write, which is no listing, and then from outside.
    const { rows: versions } = await client.query(`SELECT * FROM "FileVersion" ORDER BY at`);
    expect(versions.map(({ source }) => source)).toEqual(["baseline", "approved", "outside"]);
    const [first, , outside] = versions;
    for (const [skill, { id, profileId, at }, closedAt] of [
      ["closed", outside, outside.at],
      ["first seen", first, null],
      ["open", outside, null],
    ]) {
      await client.query(
        `INSERT INTO "Incident" (id, skill, "profileId", folder, "firstBadId", since, "createdAt", "openedBy", "closedAt", "sealedKept")
         VALUES (gen_random_uuid(), $1, $2, 'skills/fees', $3, $4, $4, 'lead', $5, '')`,
        [skill, profileId, id, at, closedAt],
      );
    }

    await applyMigrations(client, migrations);
    expect((await client.query(`SELECT skill, since FROM "Incident" ORDER BY skill`)).rows).toEqual([
      { skill: "closed", since: outside.at },
      { skill: "first seen", since: new Date(0) },
      { skill: "open", since: new Date(first.at - 30_000) },
    ]);
  });
});
