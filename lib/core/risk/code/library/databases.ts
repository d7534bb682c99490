import { addressIn, DATABASE_VARIABLES, isLocal, TEST_DATABASE_VARIABLES } from "../../../evidence/database";
import { isKnown, UNKNOWN } from "../../../shell/data";
import { queryRisks } from "../../commands/sql";
import { databaseOf } from "../../recipes/database";
import { ANY, type Handler, type Library, type ScriptCall, TEMPORARY } from "../evaluate/call";
import { truthOf } from "../evaluate/operators";
import { elementsOf, joined, opaque, optionsOf, text, type Value } from "../evaluate/values";
import { CODE_SIGNALS } from "../signals";
import { DATABASE_LIBRARY, rootOf, SERVICE_LIBRARY, staysHere } from "./names";

const MEMORY = text(":memory:");
const EMBEDDED = /sqlite|duckdb/i;
const OPENS =
  /^(?:connect|create_?(?:async_)?(?:engine|connection|pool|client)|from_url|\w*(?:client|database|databasesync|pool|redis)|sequelize|datasource|knex|postgres|ioredis|better-sqlite3|open|driver)$/i;
/** Whatever they are called on, they mean one thing. */
const WIPES =
  /^(?:drop_?(?:all|database|collection|tables?|table_?if_?exists|schema|all_?tables)|flush_?(?:all|db))$/i;
/** These change rows when they are called on a database. */
const CHANGES =
  /^(?:(?:delete|update)_?(?:many|one|all|from|by_?query)|(?:find\w{1,8}And|bulk_?)(?:Delete|Remove)|delete|destroy|del|truncate|drop|remove)$/i;
const CYPHER_DELETE = /^\s{0,200}match ?\([^]{0,2000}?\sdelete \w/i;
const LIKE_A_DATABASE =
  /(?:^|[.:_])(?:db|database|prisma|knex|sequelize|mongo\w*|redis|supabase|models?|objects|query|collection)(?:$|[.([])/i;

/** Whether nothing that anyone keeps is in the database at this address. */
function isThrowaway(call: ScriptCall, address: Value | undefined): boolean {
  const { inspector, start } = call.run;
  const usesTestVariable = TEST_DATABASE_VARIABLES.includes(address?.setting ?? "");
  const isProjects = !address || usesTestVariable || DATABASE_VARIABLES.includes(address.setting ?? "");
  const project = isProjects ? databaseOf(inspector, call.site, { usesTestVariable }) : undefined;
  if (project && project.is !== "unknown")
    return project.is === "local" && (project.isScratch || start.counts === "hooks");
  if (!address) return false;
  const file = /^(?:sqlite[\w+]*|duckdb|file):(?:\/\/\/?)?([^?]*)/.exec(address.value)?.[1];
  if (
    file === "" ||
    /:memory:|mode=memory/.test(address.value) ||
    file?.startsWith("/tmp/") ||
    file?.startsWith(TEMPORARY)
  )
    return true;
  const where = addressIn(address.value.replaceAll(UNKNOWN, "unknown"));
  if (where && isLocal(where) && (where.isScratch || start.counts === "hooks")) return true;
  const path = file && call.absolute(text(file));
  return Boolean(path) && call.run.isOlder(path!) === false;
}

/** The connection that the call is made on or given, or else the last one that the script opened. */
export function reachesRealData(call: ScriptCall, given?: Value): boolean {
  const { run } = call;
  const address =
    given ??
    call.callee.address ??
    call.values.find((each) => each.address)?.address ??
    run.session.notes.get("database");
  const isDjangoTest = /test/i.test(run.inspector.machine.scope.text("DJANGO_SETTINGS_MODULE") ?? "");
  if (!address && (run.isTesting || isDjangoTest || call.owner === "duckdb")) return false;
  return (address ? optionsOf(address) : [undefined]).some((each) => !isThrowaway(call, each));
}

function destroy(call: ScriptCall, address?: Value): void {
  call.run.reads = false;
  if (reachesRealData(call, address)) call.raise(CODE_SIGNALS.destroysData);
}

/** Where a connection that is being opened leads. */
function addressOpened(call: ScriptCall): Value | undefined {
  const nested = call.arg(-1, "connection", "datasources");
  const setting = (...keys: string[]): Value | undefined =>
    call.arg(-1, ...keys) ?? keys.map((key) => nested?.fields?.get(key)).find(Boolean);
  const file =
    setting("filename", "storage") ??
    (EMBEDDED.test(call.name) ? (call.arg(0, "database") ?? MEMORY) : undefined);
  if (file) return joined([text("sqlite:///"), file]);
  const [host, name] = [setting("host"), setting("database", "dbname")];
  if (host || name) return joined([text("db://"), host ?? text("localhost"), text("/"), name ?? text("")]);
  const url =
    setting("url", "dsn", "uri", "connectionString", "datasourceUrl") ?? nested ?? call.positional[0];
  return url && !url.fields && !url.closure ? (url.address ?? url) : call.callee.address;
}

/** The text of a query, also from a file or a tagged template. */
function queryOf(call: ScriptCall): Value[] {
  if (call.args.isTemplate) return [joined(call.first.items ?? [], "?")];
  return optionsOf(call.arg(0, "sql", "query", "text") ?? opaque()).map((each) => {
    const isFile = each.path && each.path.value.endsWith(".sql");
    return (isFile ? call.run.inspector.machine.load(call.word(each.path!), call.site) : undefined) ?? each;
  });
}

function destroysRows(call: ScriptCall): boolean {
  return queryOf(call).some(({ value }) => {
    if (CYPHER_DELETE.test(value)) return true;
    if (
      !/^\s{0,200}(?:--|\/\*|(?:drop|truncate|delete|update|alter|with|begin|create|insert|select|set|pragma|use|do)\s|begin;)/i.test(
        value,
      )
    )
      return false;
    if (!call.run.inspector.machine.afford(value.length, call.run.range)) return false;
    const risks = queryRisks(value.replaceAll(UNKNOWN, "x"));
    return risks.has("destroys") || (risks.has("changes_rows") && call.run.isWary);
  });
}

export function judgeQuery(call: ScriptCall): void {
  if (destroysRows(call)) destroy(call);
}

function changesRows(call: ScriptCall): boolean {
  const { method, owner, positional } = call;
  const root = rootOf(call.name);
  if (method === "sync" || method === "synchronize")
    return (
      /sequelize|typeorm|db|models/i.test(owner) &&
      truthOf(call.arg(0, "force") ?? text(""), call.run) === true
    );
  if (SERVICE_LIBRARY.test(root)) return false;
  if (/\.objects\b|\.query\b/.test(owner) && (root === "django" || !staysHere(root)))
    return method === "delete" || (method === "update" && call.run.isWary);
  if (staysHere(root)) return false;
  if (WIPES.test(method) || call.name === "drizzle-seed.reset") return true;
  // A query builder's delete is of a whole table, until something narrows it.
  if (/^(?:drizzle-orm|knex|kysely)$/.test(root) && /^del(?:ete(?:From)?)?$/.test(method)) return true;
  const isDatabase =
    DATABASE_LIBRARY.test(root) || LIKE_A_DATABASE.test(owner) || call.callee.address?.value.includes("sql");
  // With arguments, `drop` is a data frame's, and `remove` a list's.
  if (/^(?:drop|remove)$/.test(method) && positional.some((each) => !each.fields && !each.address))
    return false;
  // To these, `destroy` closes the connection.
  if (method === "destroy" && /^(?:knex|kysely|typeorm|mysql2?|pg|redis)$/.test(root)) return false;
  if (method === "drop" && call.args.named) return false;
  if (call.isUnexplained && /^(?:drop|delete_?many)$/i.test(method)) return true;
  if (method === "deleteMany" && !call.run.isPython && owner !== "") return true;
  return (
    Boolean(isDatabase) &&
    CHANGES.test(method) &&
    (call.run.isWary || !/one$|^(?:delete|del|remove|destroy)$/i.test(method))
  );
}

/** Judges a call that may be made on a database, and returns what it yields if it opens one. */
export function judgeDatabaseCall(call: ScriptCall): Value | "judged" | undefined {
  const root = rootOf(call.name);
  if (DATABASE_LIBRARY.test(root) && OPENS.test(call.method) && !WIPES.test(call.method)) {
    const address = addressOpened(call);
    if (address) call.run.note("database", address);
    return { ...opaque(0, `${call.name}()`), address };
  }
  // SQLAlchemy only builds a statement here, and runs it elsewhere.
  if (
    /^sql(?:alchemy|model)$/.test(root) &&
    /^(?:delete|update)$/.test(call.method) &&
    !/query|session/i.test(call.owner)
  )
    return { ...text("DELETE FROM t"), name: "<statement>" };
  if (!changesRows(call)) return undefined;
  destroy(call);
  return "judged";
}

const toSql: Handler = (call) => {
  const connection = call.arg(1, "con", "connection");
  const replaces = /^(?:replace|delete_rows)$/.test(
    call.arg(-1, "if_exists", "if_table_exists")?.value ?? "",
  );
  if (replaces)
    destroy(call, connection?.address ?? (connection?.value === UNKNOWN ? undefined : connection));
  call.run.reads = false;
};

/** A script that brings its own Django settings has the database that they name. */
const configure: Handler = (call) => {
  for (const [name, value] of call.args.named ?? [])
    call.run.memory.set(call.run.session.patched, `${call.owner}.${name}`, value);
  const settings = call.arg(-1, "DATABASES")?.fields?.get("default")?.fields;
  const [host, name = MEMORY] = [settings?.get("HOST"), settings?.get("NAME")];
  const isFile = !settings || EMBEDDED.test(settings.get("ENGINE")?.value ?? "");
  call.run.note(
    "database",
    isFile
      ? joined([text("sqlite:///"), isKnown(name.value) ? name : MEMORY])
      : joined([text("db://"), host ?? text("localhost"), text("/"), name]),
  );
};

const manage: Handler = (call) => {
  const words =
    call.method === "call_command"
      ? call.positional
      : elementsOf(call.positional[0] ?? call.run.argv).slice(1);
  const isNamed =
    words[0] !== undefined && isKnown(words[0].value) && !call.run.start.path?.endsWith("/manage.py");
  call.run.reads = false;
  if (isNamed && /flush|reset|migrate/.test(words[0]!.value) && reachesRealData(call))
    call.runs([text("django-admin"), ...words]);
};

export const DATABASES: Library = [
  [/^alembic\.command$/, { downgrade: (call) => destroy(call) }],
  [ANY, { "to_sql write_database": toSql }],
  [/^<statement>$/, { "*": ({ receiver }) => receiver }],
  [/^django\.conf\.settings$/, { configure }],
  [/^django\.core\.management$/, { "call_command execute_from_command_line": manage }],
];
