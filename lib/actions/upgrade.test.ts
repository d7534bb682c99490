import { expect, it } from "vitest";
import { TRAITS_SQL } from "@/lib/features/history/traits";
import { loadBackup } from "@/lib/services/backup/load";
import { checkBackup, migrationsOf } from "@/lib/services/backup/read";
import { applyMigrations, readMigrations, withMigrationLock } from "@/lib/services/db/migrate";
import { createEmptyDatabase, MIGRATIONS } from "@/test/postgres";
import { STORED_CONSOLES } from "@/test/stored/consoles";

it("makes a row of each person's stored decision, and leaves the actions and History's index of them as they were", async () => {
  const stored = STORED_CONSOLES.find(({ name }) => name === "0004_conduct_incidents")!;
  const [backup, migrations] = [await checkBackup(stored.database), readMigrations(MIGRATIONS)];
  await withMigrationLock(await createEmptyDatabase(), async (client) => {
    const rows = async (sql: string) => (await client.query(sql)).rows;
    await applyMigrations(client, migrationsOf(backup, migrations));
    expect(await loadBackup(client, backup)).toEqual([]);
    // A person's own change, which was never held.
    await rows(`INSERT INTO "Action" SELECT (jsonb_populate_record(a, jsonb_build_object('id', gen_random_uuid(),
      'kind', 'console_change', 'holdEndedAt', null))).* FROM "Action" a WHERE kind = 'staged_write' AND state = 'settled' LIMIT 1`);
    const before = await rows(`SELECT * FROM "Action" ORDER BY id`);
    const decided = before.filter(({ deciderId }) => deciderId);
    expect(decided.map(({ state }) => state)).toEqual(expect.arrayContaining(["rejected", "settled"]));
    expect(decided.map(({ holdEndedAt }) => holdEndedAt)).toContain(null);

    await applyMigrations(client, migrations);
    expect(await rows(`SELECT * FROM "Decision" ORDER BY "actionId"`)).toEqual(
      decided.map(({ id, deciderId, state, holdEndedAt, createdAt }) => ({
        actionId: id,
        personId: deciderId,
        approves: state !== "rejected",
        at: holdEndedAt ?? createdAt,
      })),
    );
    expect(await rows(`SELECT * FROM "Action" ORDER BY id`)).toMatchObject(
      before.map(({ deciderId: _moved, ...action }) => action),
    );
    const traits =
      await rows(`SELECT traits AS stored, ${TRAITS_SQL} AS today FROM "ActionIndex" JOIN "Action" a ON id = "actionId"
      WHERE "deciderKind" = 'person'`);
    expect(traits.length).toBeGreaterThan(0);
    for (const { stored, today } of traits) expect(today.sort()).toEqual(stored.sort());
  });
});
