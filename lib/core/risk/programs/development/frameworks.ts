import { type Programs, when } from "../program";

const DELETES_RECORDS = when("shell|shell_plus|runner|r|tinker|dbshell", (call) =>
  [...call.args, ...(call.stdin ? [call.stdin] : [])].some(({ value }) =>
    /(?:[.>]|::)(?:delete\(|truncate\(|(?:delete|destroy|update)_all)|\bdrop table/i.test(value),
  ),
);
const RAILS_RESETS =
  "** db:drop*|db:reset|db:purge*|db:schema:load|db:migrate:reset|db:truncate_all|db:rollback|db:seed:replant";

/** The programs that manage an application's database. */
export const FRAMEWORKS: Programs = {
  prisma: {
    holds: { reset_database: ["migrate reset", "db push --force-reset|--accept-data-loss"] },
    examples: { reset_database: ["npx prisma migrate reset --force"], passes: ["npx prisma migrate status"] },
  },
  rails: {
    passes: [
      "destroy|d",
      "log:*|assets:*|db:create*|db:setup|db:prepare|db:seed|db:migrate*|db:test:*|restart|*:install*",
    ],
    verbs: "all",
    holds: { reset_database: RAILS_RESETS, delete_records: DELETES_RECORDS },
    examples: {
      reset_database: ["bundle exec rails db:drop"],
      delete_records: ["rails runner 'User.delete_all'"],
      passes: ["rails db:migrate"],
    },
  },
  rake: {
    passes: "log:*|assets:*|db:create*|db:setup|db:prepare|db:seed|db:migrate*|db:test:*",
    verbs: "all",
    help: "",
    holds: { reset_database: RAILS_RESETS },
  },
  "manage.py django-admin": {
    passes: "collectstatic|startapp|startproject|makemigrations|migrate",
    verbs: "all",
    holds: {
      reset_database: ["flush|reset_db|reset_schema", "migrate * zero"],
      delete_records: DELETES_RECORDS,
    },
    examples: {
      reset_database: ["python manage.py flush --noinput"],
      delete_records: ["python manage.py shell -c 'User.objects.all().delete()'"],
      passes: ["python manage.py migrate", "python manage.py shell -c 'print(User.objects.count())'"],
    },
  },
  artisan: {
    passes: "vendor:publish|*:publish|route:*|view:*|event:*|optimize*|clear-compiled|db:seed",
    verbs: "all",
    holds: {
      reset_database: "migrate:fresh|migrate:reset|migrate:refresh|migrate:rollback|db:wipe",
      delete_records: DELETES_RECORDS,
    },
    examples: { reset_database: ["php artisan migrate:fresh"] },
  },
  console: {
    verbs: "all",
    holds: { reset_database: "doctrine:database:drop|doctrine:schema:drop|doctrine:fixtures:load" },
  },
  "alembic flask": {
    passes: "db? merge|upgrade|migrate|revision|stamp",
    verbs: "all",
    holds: { reset_database: "db? downgrade !--sql" },
    examples: { reset_database: ["alembic downgrade base"], passes: ["alembic upgrade head"] },
  },
  "sequelize sequelize-cli knex typeorm": {
    holds: { reset_database: "db:drop|db:migrate:undo*|migrate:rollback|schema:drop" },
  },
  "flyway liquibase": { holds: { reset_database: "clean|dropall|drop-all" } },
  "diesel sqlx dbmate goose migrate": { holds: { reset_database: "db|database? reset|drop" } },
  "drizzle-kit": { holds: { reset_database: "push --force" } },
  wp: { verbs: "all", holds: { reset_database: "db|site reset|drop|clean|empty" } },
};
