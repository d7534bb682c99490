import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
import { createEmptyDatabase, query } from "@/test/postgres";
import { migrate } from "./migrate";

const NOTES = "CREATE TABLE notes (id int);\nINSERT INTO notes VALUES (1);\n";
let folder: string;
let url: string;

function write(name: string, sql: string) {
  mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(join(folder, name, "migration.sql"), sql);
}

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), "countersign-migrations-"));
  url = await createEmptyDatabase();
  write("0001_notes", NOTES);
});
afterEach(() => rmSync(folder, { recursive: true }));

it("applies only what is new, in order", async () => {
  expect(await migrate(url, folder)).toEqual(["0001_notes"]);
  write("0003_double", "UPDATE notes SET id = id * 2;");
  write("0002_add", "UPDATE notes SET id = id + 1;");
  expect(await migrate(url, folder)).toEqual(["0002_add", "0003_double"]);
  expect(await query(url, "SELECT id FROM notes")).toEqual([{ id: 4 }]);
});

it("applies a migration once when four replicas race", async () => {
  const applied = await Promise.all([1, 2, 3, 4].map(() => migrate(url, folder)));
  expect(applied.flat()).toEqual(["0001_notes"]);
});

it("keeps nothing of a failed migration, and applies it once mended", async () => {
  write("0002_broken", "INSERT INTO notes VALUES (2); SELECT missing FROM notes;");
  await expect(migrate(url, folder)).rejects.toThrow(/0002_broken failed and changed nothing: .*"missing"/);
  expect(await query(url, "SELECT id FROM notes")).toEqual([{ id: 1 }]);
  write("0002_broken", "INSERT INTO notes VALUES (2);");
  expect(await migrate(url, folder)).toEqual(["0002_broken"]);
});

it("refuses an edited migration, but not one saved with a BOM and CRLF", async () => {
  await migrate(url, folder);
  write("0001_notes", `\uFEFF${NOTES.replaceAll("\n", "\r\n")}`);
  expect(await migrate(url, folder)).toEqual([]);
  write("0001_notes", NOTES.replace("(1)", "(2)"));
  await expect(migrate(url, folder)).rejects.toThrow("0001_notes was edited");
});

it("refuses a database from a newer version", async () => {
  write("0002_future", "SELECT 1;");
  await migrate(url, folder);
  rmSync(join(folder, "0002_future"), { recursive: true });
  await expect(migrate(url, folder)).rejects.toThrow(/0002_future.*newer Countersign/);
});
