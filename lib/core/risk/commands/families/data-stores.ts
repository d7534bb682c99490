import { ORIGIN, UNKNOWN } from "../../../shell/data";
import type { Call } from "../call";
import type { Rule } from "../rule";
import { type QueryRisk, queryRisks } from "../sql";

const CLIENTS =
  "psql|pgcli|usql|mysql|mariadb|mycli|sqlite3|duckdb|cqlsh|cockroach|trino|influx|clickhouse|clickhouse-client|sqlcmd|snowsql|sqlplus|mongo|mongosh|bq|cypher-shell|turso|wrangler";
const REDIS = "redis-cli|valkey-cli|keydb-cli";
const DJANGO = "manage.py|django-admin";

const asks =
  (risk: QueryRisk) =>
  ({ queries }: Call): boolean =>
    queries.some(({ value }) => queryRisks(value).has(risk));

const LOST = "Only a backup would bring the data back.";

export const DATA_STORES: Rule[] = [
  {
    id: "destructive_sql",
    score: 8,
    title: "Destroy data in a database",
    reason: "It drops a table or database, or deletes or rewrites every row.",
    irreversible: LOST,
    commands: [CLIENTS],
    when: asks("destroys"),
    match: [
      "psql -c 'drop table users'",
      "echo 'DELETE FROM t;' | mysql shop",
      "sqlite3 a.db 'update t set a=1'",
      "psql -c 'delete from t where 1=1'",
      "mongosh --eval 'db.t.deleteMany({})'",
      "psql -c 'ALTER TABLE t DROP COLUMN a'",
    ],
    ignore: [
      "psql -c \"select * from log where q = 'DROP TABLE x'\"",
      "psql -c 'explain delete from t'",
      "mysql -e 'select truncate(1.5, 0)'",
      "psql -c 'select 1 -- drop table t'",
    ],
  },
  {
    id: "change_rows",
    score: 7,
    title: "Change rows in a database",
    reason: "It deletes or rewrites every row that matches, and nobody has counted them.",
    irreversible: LOST,
    commands: [CLIENTS],
    when: asks("changes_rows"),
    match: ["psql -c 'delete from users where id > 7'", "mysql -e \"update t set a = 1 where b = 'x'\""],
    ignore: [
      "psql -c 'select * from t for update'",
      "sqlite3 a.db 'insert into t values (1)'",
      "psql -c 'create table t (a int references u on delete cascade)'",
    ],
  },
  {
    id: "administer_database",
    score: 7,
    title: "Change a database's users or settings",
    reason: "It changes who can use the database, or cuts off those who do.",
    commands: [CLIENTS],
    when: asks("administers"),
    match: ["psql -c 'grant all on t to public'", "mysql -e 'SET GLOBAL read_only = 1'"],
    ignore: ["mysql -e 'show grants'"],
  },
  {
    id: "unseen_sql",
    score: 6,
    title: "Run SQL that cannot be read here",
    reason: "The statements come from somewhere else, so they could drop or overwrite anything.",
    commands: [CLIENTS],
    when: ({ queries, program }) =>
      queries.some(
        ({ value, origin }) =>
          value.trim() === UNKNOWN && (origin & ORIGIN.download || !/sqlite|duckdb/.test(program)),
      ),
    match: ["mysql shop < dump.sql", 'psql -c "$SQL"', "gunzip -c dump.gz | psql shop"],
    ignore: ["sqlite3 dev.db < schema.sql", 'psql -c "select * from $T"'],
  },
  {
    id: "drop_data_store",
    score: 8,
    title: "Drop or empty a data store",
    reason: "It removes a database, topic or queue with everything in it.",
    irreversible: LOST,
    commands: [
      "dropdb|dropuser|pg_dropcluster|pg_resetwal",
      "pg_restore -c|--clean",
      "mongorestore|mongoimport --drop",
      "mysqladmin|mariadb-admin ** drop|shutdown",
      `${REDIS} flushall|flushdb|shutdown|del|unlink|replicaof|slaveof`,
      `${REDIS} config|acl|cluster set|setuser|deluser|reset`,
      "etcdctl del|rm",
      "etcdctl member|snapshot remove|restore",
      "consul kv delete",
      "kafka-topics|kafka-topics.sh|kafka-consumer-groups|kafka-consumer-groups.sh --delete|--execute",
      "rabbitmqctl|rabbitmqadmin reset|force_reset|purge*|delete*|stop*",
      "celery purge",
      "nodetool decommission|removenode|clearsnapshot|drain",
      "influx|rpk|nats|pscale|neonctl|turso|atlas * delete|destroy|purge|rm",
    ],
    match: [
      "dropdb shop",
      "redis-cli -n 2 flushdb",
      "pg_restore --clean -d shop x.dump",
      "kafka-topics.sh --delete --topic orders",
      "redis-cli keys 's:*' | xargs redis-cli del",
    ],
    ignore: [
      "redis-cli get flushall",
      "pg_restore --list x.dump",
      "createdb scratch",
      "redis-cli config get maxmemory",
    ],
  },
  {
    id: "drop_data_store",
    score: 8,
    title: "Empty a data store",
    reason: "The commands it is handed remove keys wholesale.",
    irreversible: LOST,
    commands: [`${REDIS}|nc`],
    when: ({ stdin, words }) =>
      /^[ \t]{0,8}flush_?(?:all|db)\b/im.test(stdin?.value ?? "") ||
      (words[0] === "eval" && /['"](?:flush\w+|del|unlink)['"]/.test(words[1] ?? "")),
    match: ["echo FLUSHALL | redis-cli", "echo flush_all | nc localhost 11211"],
    ignore: ["echo PING | redis-cli"],
  },
  {
    id: "reset_database",
    score: 7,
    title: "Reset an application's database",
    reason: "It drops tables or rolls migrations back in whichever database the project points at.",
    irreversible: LOST,
    commands: [
      "prisma migrate reset",
      "prisma db push --force-reset|--accept-data-loss",
      "rails|rake ** db:drop*|db:reset|db:purge*|db:schema:load|db:migrate:reset|db:truncate_all|db:rollback|db:seed:replant",
      `${DJANGO} flush|reset_db|reset_schema`,
      `${DJANGO} migrate * zero`,
      "artisan migrate:fresh|migrate:reset|migrate:refresh|migrate:rollback|db:wipe",
      "console doctrine:database:drop|doctrine:schema:drop|doctrine:fixtures:load",
      "alembic|flask db? downgrade !--sql",
      "mix ecto.drop|ecto.reset|ecto.rollback",
      "sequelize|sequelize-cli|knex|typeorm db:drop|db:migrate:undo*|migrate:rollback|schema:drop",
      "flyway|liquibase clean|dropall|drop-all",
      "supabase|diesel|sqlx|dbmate|goose|migrate db|database? reset|drop",
      "drizzle-kit push --force",
      "dotnet ef database drop",
      "wp db|site reset|drop|clean|empty",
      "npm|pnpm|yarn|bun|make|just run? db:reset|db:drop|db-reset|db-drop|reset-db|drop-db",
    ],
    match: [
      "npx prisma migrate reset --force",
      "bundle exec rails db:drop",
      "python manage.py flush --noinput",
      "php artisan migrate:fresh",
      "alembic downgrade base",
    ],
    ignore: [
      "npx prisma migrate status",
      "python manage.py migrate",
      "rails db:migrate",
      "alembic upgrade head",
    ],
  },
  {
    id: "reset_database",
    score: 7,
    title: "Delete an application's records",
    reason: "The code deletes records in whichever database the project points at.",
    irreversible: LOST,
    commands: [`${DJANGO}|rails|artisan shell|shell_plus|runner|r|tinker|dbshell`],
    when: (call) =>
      [...call.args, ...(call.stdin ? [call.stdin] : [])].some(({ value }) =>
        /(?:[.>]|::)(?:delete\(|truncate\(|(?:delete|destroy|update)_all)|\bdrop table/i.test(value),
      ),
    match: ["python manage.py shell -c 'User.objects.all().delete()'", "rails runner 'User.delete_all'"],
    ignore: ["python manage.py shell -c 'print(User.objects.count())'"],
  },
];
