// Defects to plant in the running system, to show that the checker finds them.
import { query } from "../postgres";
import type { Rule } from "./check";
import type { Site } from "./site";

function onUpdate(name: string, when: string, change: string): string[] {
  return [
    `CREATE FUNCTION ${name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${change} RETURN NEW; END $$`,
    `CREATE TRIGGER ${name} BEFORE UPDATE ON "Action" FOR EACH ROW WHEN (${when}) EXECUTE FUNCTION ${name}()`,
  ];
}

/** With an approval's deadline, since a longer one would be taken for a clock that was set back. */
const STAYS_APPROVED = `NEW.state := 'approved'; NEW."dueAt" := now() + interval '60 seconds';`;

export const PLANTS = {
  /** The first claim does not spend the approval. */
  "claim-twice": {
    breaks: "ran once",
    sql: onUpdate(
      "claim_twice",
      `OLD.state = 'approved' AND NEW.state = 'released' AND OLD."claimKey" IS NULL`,
      STAYS_APPROVED,
    ),
  },
  /** A rejection is stored as an approval. */
  "lose-rejection": {
    breaks: "valid decision",
    sql: onUpdate("lose_rejection", "OLD.state = 'held' AND NEW.state = 'rejected'", STAYS_APPROVED),
  },
  /** Commits are acknowledged before they are written, which only a crash can show. */
  "lazy-commit": {
    breaks: "nothing lost",
    sql: [
      "ALTER SYSTEM SET synchronous_commit = off",
      "ALTER SYSTEM SET wal_writer_delay = '10s'",
      "SELECT pg_reload_conf()",
    ],
  },
} satisfies Record<string, { breaks: Rule; sql: string[] }>;

export type Plant = keyof typeof PLANTS;

export async function plant({ database }: Site, name: Plant): Promise<void> {
  for (const statement of PLANTS[name].sql) await query(database.url(), statement);
}
