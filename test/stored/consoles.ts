import { readdirSync } from "node:fs";
import { join } from "node:path";

/** A folder for each release, oldest first, as scripts/store-console.ts wrote it. */
export const STORED_CONSOLES = readdirSync(import.meta.dirname, { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && /^\d/.test(entry.name))
  .map(({ name }) => name)
  .sort()
  .map((name) => ({
    name,
    folder: join(import.meta.dirname, name),
    database: join(import.meta.dirname, name, "database.jsonl"),
  }));
