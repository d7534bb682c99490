import { expect, it, onTestFinished, vi } from "vitest";
import { scratchFolder } from "@/test/launcher";
import { query } from "@/test/postgres";
import { openDatabase } from "./choose-database";
import { claimFolder } from "../claim-folder";

// The machine that runs the tests always has PostgreSQL.
vi.mock("./find-postgres.js", async (original) => ({ ...(await original()), findPostgres: () => undefined }));

it("falls back to PGlite where no PostgreSQL is installed, with a warning", async () => {
  const folder = await claimFolder(scratchFolder(), false);
  onTestFinished(folder.release);
  const { database, notices } = await openDatabase(folder, undefined);
  onTestFinished(database.stop);
  expect(database.storage).toBe("pglite");
  expect(notices).toEqual([expect.stringContaining("does not sync to disk")]);
  expect(await query(database.url, "SHOW server_encoding")).toEqual([{ server_encoding: "UTF8" }]);
});
