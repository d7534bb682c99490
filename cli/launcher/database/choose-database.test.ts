import { expect, it, onTestFinished, vi } from "vitest";
import { closeDb, db } from "@/lib/services/db/client";
import { keepUpEmbeddedDatabase } from "@/lib/services/db/embedded-upkeep";
import { scratchFolder } from "@/test/launcher";
import { query } from "@/test/postgres";
import { openDatabase } from "./choose-database";
import { claimFolder } from "../claim-folder";

// The machine that runs the tests always has PostgreSQL.
vi.mock("./find-postgres.js", async (original) => ({ ...(await original()), findPostgres: () => undefined }));

it("takes the embedded database where no PostgreSQL is installed, and keeps it from growing without end", async () => {
  const folder = await claimFolder(scratchFolder(), false);
  onTestFinished(folder.release);
  const { database, notices } = await openDatabase(folder, undefined);
  onTestFinished(database.stop);
  expect(database.storage).toBe("pglite");
  expect(notices).toEqual([]);
  expect(await query(database.url, "SHOW server_encoding")).toEqual([{ server_encoding: "UTF8" }]);

  Object.assign(process.env, { DATABASE_URL: database.url, COUNTERSIGN_STORAGE: "pglite" });
  onTestFinished(closeDb);
  await db().$executeRaw`CREATE TABLE churn AS SELECT repeat('x', 1000) FROM generate_series(1, 40000)`;
  await db().$executeRaw`DELETE FROM churn`;
  const afterUpkeep = async () => {
    await keepUpEmbeddedDatabase();
    return db().$queryRaw`
      SELECT pg_relation_size('churn')::int AS "tableBytes",
        pg_current_wal_insert_lsn() - redo_lsn < 1e7 AS checkpointed FROM pg_control_checkpoint()`;
  };
  await expect.poll(afterUpkeep, { timeout: 30_000 }).toEqual([{ tableBytes: 0, checkpointed: true }]);
});
