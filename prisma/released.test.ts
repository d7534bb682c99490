import { expect, it } from "vitest";
import { checkBackup } from "@/lib/services/backup/read";
import { readMigrations } from "@/lib/services/db/migrate";
import { MIGRATIONS } from "@/test/postgres";
import { STORED_CONSOLES } from "@/test/stored/consoles";

// A database refuses a migration that changed after it was applied, so an edit would strand every installation.
it.each(STORED_CONSOLES)(
  "keeps the migrations released with $name as they were, and first",
  async ({ database }) => {
    const released = (await checkBackup(database)).header.migrations;
    const today = readMigrations(MIGRATIONS).map(({ name, checksum }) => ({ name, checksum }));
    expect(today.slice(0, released.length)).toEqual(released);
  },
);
