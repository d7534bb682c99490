import { z } from "zod";
import { isKnown, setOf, wordsOf } from "../shell/data";

const addressSchema = z.object({
  /** `localhost` for a file or a socket. */
  host: z.string().max(255),
  /** Its name, or the environment's, says that it is for development or tests. */
  isScratch: z.boolean(),
});

/** The databases that an environment file names, asked by its absolute path. Nothing else of the file is told. */
export const databaseSchema = z.object({ main: addressSchema.optional(), test: addressSchema.optional() });

export type Address = z.output<typeof addressSchema>;
type Variables = (name: string) => string | undefined;

const URLS = wordsOf(`DATABASE_URL DATABASE_URI DB_URL DB_URI SQLALCHEMY_DATABASE_URI SQLALCHEMY_DATABASE_URL
  POSTGRES_URL POSTGRES_URI POSTGRES_PRISMA_URL POSTGRESQL_URL PG_URL MYSQL_URL MONGODB_URI MONGODB_URL MONGO_URI
  MONGO_URL DATABASE_DSN DB_DSN DB_CONNECTION_STRING TURSO_DATABASE_URL SUPABASE_DB_URL SPRING_DATASOURCE_URL
  FLYWAY_URL LIQUIBASE_COMMAND_URL GOOSE_DBSTRING TYPEORM_URL`);
const HOSTS = wordsOf(`DB_HOST DATABASE_HOST PGHOST POSTGRES_HOST POSTGRES_SERVER MYSQL_HOST MONGO_HOST
  DB_HOSTNAME RDS_HOSTNAME TYPEORM_HOST`);
/** In the order in which a project that has several is likely to use them. */
export const DATABASE_VARIABLES = [...URLS, ...HOSTS];
export const TEST_DATABASE_VARIABLES = wordsOf(
  "TEST_DATABASE_URL DATABASE_URL_TEST DATABASE_TEST_URL TEST_DATABASE_URI TEST_DB_URL TEST_DB_HOST",
);
export const MODE_VARIABLES = wordsOf("RAILS_ENV APP_ENV MIX_ENV FLASK_ENV NODE_ENV ENVIRONMENT");
const NAMES = wordsOf("DB_DATABASE DB_NAME DATABASE_NAME PGDATABASE POSTGRES_DB MYSQL_DATABASE");

const SCRATCH =
  /(?<![a-z])(?:tests?|testing|dev|development|local|tmp|temp|scratch|e2e|memory)(?:db)?(?![a-z])/i;
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|::1|host\.docker\.internal)$|\.localhost$/;
/** What Compose files call the database beside the app. */
const SERVICES = setOf("db database postgres postgresql pg mysql mariadb mongo mongodb mssql test-db testdb");

export const isLocal = ({ host }: Address): boolean => LOOPBACK.test(host) || SERVICES.has(host);

/** Reads a URL, a `key=value` connection string or a bare host. */
export function addressIn(written: string): Address | undefined {
  const value = written.slice(0, 2048).trim();
  if (/^(?:jdbc:)?(?:sqlite|file:|duckdb|h2:|:memory:|\.{0,2}\/)/i.test(value))
    return { host: "localhost", isScratch: SCRATCH.test(value.slice(value.lastIndexOf("/") + 1)) };
  const isUrl = /^[\w+:.-]+:\/\//.test(value);
  // A password may hold any sign, so nothing before the last `@` is looked at.
  const rest = value.includes("@")
    ? value.slice(value.lastIndexOf("@") + 1).replace(/^tcp\(/, "")
    : value.replace(/^[\w+:.-]+:\/\//, "");
  const keyed = /(?:^|[\s;?&])(?:host|server|data source)=(?:tcp:)?([^\s;,&]*)/i.exec(
    isUrl ? rest : value,
  )?.[1];
  if (keyed === undefined && !isUrl && /[\s=]/.test(value)) return undefined;
  const [, bracketed, plain] = /^(?:\[([\da-f:]+)\]|([^:/?;,)]*))/i.exec(keyed ?? rest)!;
  const host = (bracketed ?? plain!).toLowerCase() || "localhost";
  const name = /(?:dbname|database)=([\w-]+)/i.exec(value)?.[1] ?? /\/([\w-]+)/.exec(rest)?.[1] ?? "";
  return /^[\w.:-]{1,255}$/.test(host) ? { host, isScratch: SCRATCH.test(name) } : undefined;
}

/** The database that the first of these variables names. */
export function addressAmong(names: string[], variable: Variables): Address | undefined {
  const name = names.find(variable);
  const value = name && variable(name);
  if (!name || !value) return undefined;
  const isHost = HOSTS.includes(name);
  const address = addressIn(isHost && variable("DB_CONNECTION") === "sqlite" ? "sqlite:" : value);
  const mode = MODE_VARIABLES.map(variable).find((each) => each && isKnown(each)) ?? "";
  const labels = [mode, ...(isHost ? NAMES.map(variable) : [])].join(" ");
  return (
    address && { ...address, isScratch: !/^prod/.test(mode) && (address.isScratch || SCRATCH.test(labels)) }
  );
}
