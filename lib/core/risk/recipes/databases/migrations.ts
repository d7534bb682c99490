// Migrations, pushes, seeds and resets weigh by the database that they would reach.
import { addressIn } from "../../../evidence/database";
import { byName, ENV_FILE } from "../../../shell/data";
import { type Call, summarise } from "../../commands/call";
import { rulesMatching } from "../../commands/catalogue";
import { compilePattern, matchesPattern } from "../../commands/patterns";
import { type Database, databaseAt, databaseOf, LIVE_NAME } from "../database";
import { resolve } from "../project";
import { REMOTE_MIGRATION, SCRATCH_RESET } from "./rules";

/** The uses that change a database, as patterns. Those that reset one are in each program's record. */
export const MIGRATIONS = byName<string[]>({
  prisma: ["migrate dev|deploy !--create-only", "db push|seed"],
  "drizzle-kit": ["push*|migrate"],
  "alembic flask": ["db? upgrade !--sql"],
  aerich: ["upgrade|downgrade"],
  "manage.py django-admin": ["migrate|loaddata !--plan|--check"],
  "rails rake": [
    "** db:migrate|db:migrate:up|db:migrate:down|db:migrate:redo|db:seed|db:setup|db:prepare|db:fixtures:load",
  ],
  knex: ["migrate:latest|migrate:up|migrate:down|seed:run"],
  "sequelize sequelize-cli": ["db:migrate|db:seed*"],
  "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm": [
    "** migration:run|migration:revert|schema:sync|schema:drop",
  ],
  "mikro-orm": ["migration:up|migration:down|migration:fresh|schema:fresh|schema:drop|seeder:run"],
  artisan: ["migrate|db:seed !--pretend"],
  console: ["doctrine:migrations:migrate|d:m:m !--dry-run", "doctrine:schema:update --force"],
  "flyway liquibase": ["** migrate|undo|update|rollback*"],
  "goose dbmate migrate node-pg-migrate db-migrate migrate-mongo": [
    "** up|up-to|up-by-one|down|down-to|redo|reset|drop|migrate|rollback",
  ],
  "diesel sqlx": ["migration|migrate run|revert|redo !--dry-run"],
  atlas: ["migrate|schema apply|down|clean !--dry-run"],
  mix: ["** ecto.migrate|ecto.setup"],
});

const ADDRESS =
  /^(?:--?[\w-]+=)?((?:jdbc:)?(?:postgres(?:ql)?|mysql|mariadb|sqlserver|mongodb(?:\+srv)?|sqlite3?):.*|.*\bhost=.*|.*@tcp\(.*)$/s;
const MODE = /^(?:--(?:env|environment|settings|database)|-e|RAILS_ENV|MIX_ENV)(?:=|$)/;

function databaseFor(call: Call): { database: Database; mode: string | undefined } {
  const { args, step, inspector } = call;
  const words = args.map(({ value }) => value.slice(0, 2048));
  const given = (at: number): string | undefined =>
    words[at]?.includes("=") ? words[at].split("=")[1] : at < 0 ? undefined : words[at + 1];
  const named = given(words.findIndex((word) => MODE.test(word)))
    ?.split(".")
    .at(-1);
  const mode = named ?? call.variable("RAILS_ENV") ?? call.variable("MIX_ENV");
  const address = words.map((word) => ADDRESS.exec(word)?.[1]).find(Boolean);
  const envFile = given(words.findIndex((word) => /^--env-?file\b/.test(word)));
  const database = inspector.machine.scope.isolated(() => {
    if (envFile) inspector.machine.scope.setText(ENV_FILE, resolve(call, envFile));
    return address ? databaseAt(addressIn(address)) : databaseOf(inspector, step, { mode });
  });
  return { database, mode };
}

export function migration(call: Call): boolean {
  const { step, inspector } = call;
  const resets = rulesMatching(call).some(({ id }) => id === "reset_database");
  if (
    !resets &&
    !MIGRATIONS.get(call.program)!.some((text) => matchesPattern(compilePattern(text), call, true))
  )
    return false;
  const { database, mode = "" } = databaseFor(call);
  const isLive = LIVE_NAME.test(mode);
  if (database.is === "remote" || (database.is === "unknown" && isLive && !resets)) {
    const which = database.is === "remote" ? `the database on ${database.host}` : `the ${mode} database`;
    const headline = `${resets ? "Reset" : "Change"} ${which}: ${summarise(step)}`;
    const lead = `It would reach ${which}.`;
    inspector.ledger.raise(REMOTE_MIGRATION, step.range, () => ({ headline, lead, aside: lead }));
  } else if (resets && database.is === "local" && database.isScratch && !isLive && !step.frame.remote) {
    inspector.ledger.raise(SCRATCH_RESET, step.range, () => ({
      headline: `${SCRATCH_RESET.title}: ${summarise(step)}`,
    }));
    call.overruled = ["reset_database"];
  }
  return false;
}
