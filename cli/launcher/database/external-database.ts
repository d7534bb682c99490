import pg from "pg";
import { Refusal } from "@/lib/core/refusal";
import { causeOf } from "../../terminal";
import { OLDEST_POSTGRES } from "./find-postgres.js";
import type { RunningDatabase } from "./running-database";

const CONNECT_SECONDS = 10;

interface Facts {
  major: number;
  encoding: string;
  readOnly: boolean;
}

/** No message here quotes the URL: when it is malformed, nobody can tell which part is the password. */
function clientFor(url: string): pg.Client {
  const afterHost = /^postgres(?:ql)?:\/\/[^/?#]*(.*)$/is.exec(url)?.[1];
  const malformed = new Refusal(
    "invalid",
    "DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any / ? # or % in the password percent-encoded.",
  );
  if (afterHost === undefined || afterHost.replace(/[?&]\w+=[^&]*/g, "").includes("@")) throw malformed;
  if (/[?&]schema=(?!public(&|$))/.test(afterHost)) {
    throw new Refusal(
      "invalid",
      "DATABASE_URL names a schema, but Countersign uses only public. Give it a database of its own.",
    );
  }
  try {
    return new pg.Client({ connectionString: url, connectionTimeoutMillis: CONNECT_SECONDS * 1000 });
  } catch (error) {
    if (error instanceof TypeError || error instanceof URIError) throw malformed;
    throw new Refusal("invalid", `Cannot use DATABASE_URL (${causeOf(error)}). Check its options.`);
  }
}

function unfit({ major, encoding, readOnly }: Facts): string | undefined {
  if (major < OLDEST_POSTGRES) return `runs PostgreSQL ${major}. Use ${OLDEST_POSTGRES} or later`;
  if (encoding !== "UTF8") return `has the encoding ${encoding}. Create it with ENCODING 'UTF8'`;
  if (readOnly) return "is read-only. Point DATABASE_URL at the primary";
  return undefined;
}

/** Checks that the database named by DATABASE_URL answers and will do. */
export async function checkExternalDatabase(url: string): Promise<RunningDatabase> {
  const client = clientFor(url).on("error", () => {});
  const place = `${client.database} at ${client.host}:${client.port}`;
  let facts: Facts;
  try {
    await client.connect();
    const { rows } = await client.query(
      `SELECT current_setting('server_version_num')::int / 10000 AS major,
              current_setting('server_encoding') AS encoding,
              current_setting('transaction_read_only')::boolean AS "readOnly"`,
    );
    facts = rows[0];
  } catch (error) {
    throw new Refusal(
      "unavailable",
      `Cannot connect to the database ${place} (${causeOf(error)}). Start it, correct DATABASE_URL, or unset that to use a private database.`,
    );
  } finally {
    await client.end();
  }
  const fault = unfit(facts);
  if (fault) throw new Refusal("invalid", `The database ${place} ${fault}.`);
  return {
    storage: "external",
    url,
    description: `PostgreSQL ${facts.major} from DATABASE_URL (${place})`,
    stop: async () => {},
  };
}
