import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import type pg from "pg";
import { codeOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { countOf } from "@/lib/core/text/words";
import { dumpDatabase } from "@/lib/services/backup/dump";
import { Tally } from "@/lib/services/backup/format";
import { hasTable, refuseUnfinishedRestore, withConnection } from "@/lib/services/db/migrate";
import { flush } from "@/lib/services/flush";
import { keyedHash } from "@/lib/services/keys";
import { CHECKPOINT_FILE, resolveTypedPath } from "../data-folder";
import { givenSecret, readSecret } from "../launcher/secret";
import { causeOf } from "../terminal";
import { runJob } from "./job";
import { openSource } from "./source";

/** Most of a database is hashes and ids, on which more effort gains little. */
const GZIP = { level: 1, chunkSize: 2 ** 18 };

/** A backup with the wrong secret would look whole, and be of no use. */
async function secretOf(client: pg.Client, data: string): Promise<string> {
  await refuseUnfinishedRestore(client);
  const instances = (await hasTable(client, "Instance"))
    ? (await client.query('SELECT "secretCheck" FROM "Instance"')).rows
    : [];
  if (instances.length === 0)
    throw new Refusal("not_found", "No console has used this database, so there is nothing to back up.");
  const secret = givenSecret() ?? readSecret(data);
  const advice = "Set COUNTERSIGN_SECRET to the console's, or give its folder with --data.";
  if (!secret) throw new Refusal("not_found", `A backup needs the secret, and ${data} has none. ${advice}`);
  process.env.COUNTERSIGN_SECRET = secret;
  if (instances[0].secretCheck !== keyedHash("check", "instance"))
    throw new Refusal("conflict", `This database was set up with another secret. ${advice}`);
  return secret;
}

function refuseToReplace(path: string): void {
  if (existsSync(path)) throw new Refusal("conflict", `${path} already exists. Give the backup a new name.`);
}

/** The file gets its name only once all of it is on the disk. */
async function writeWhole(path: string, text: AsyncIterable<string>, signal: AbortSignal): Promise<void> {
  const staged = `${path}.unfinished-${randomBytes(4).toString("hex")}`;
  try {
    const file = await open(staged, "wx", 0o600);
    try {
      await pipeline(text, createGzip(GZIP), (packed) => writeFile(file, packed), { signal });
      await file.sync();
    } finally {
      await file.close();
    }
    refuseToReplace(path);
    await rename(staged, path);
    await flush(dirname(path));
  } catch (error) {
    await rm(staged, { force: true }).catch(() => undefined);
    const cause = codeOf(error) === "ENOENT" ? "its folder does not exist" : causeOf(error);
    throw new Refusal("unavailable", `${path} was not written: ${cause}.`);
  }
}

export function backUp(typedFile: string, typedData: string): Promise<void> {
  return runJob(async (lifetime) => {
    const [path, data] = [resolveTypedPath(typedFile), resolveTypedPath(typedData)];
    refuseToReplace(path);
    const source = await openSource(data, lifetime);
    const tally = new Tally();
    await withConnection(source.url, async (client) => {
      const secret = await secretOf(client, data);
      // Read before the snapshot, so that the backup's log is never behind it.
      const seen = join(data, CHECKPOINT_FILE);
      const checkpoint = existsSync(seen) ? readFileSync(seen, "utf8") : null;
      await writeWhole(path, dumpDatabase(client, { secret, checkpoint }, tally), lifetime.stop);
    });
    const megabytes = Math.max(0.1, statSync(path).size / 1e6).toFixed(1);
    return [
      `Backed up ${source.description} to ${path}: ${countOf(tally.end().rows, "row")}, ${megabytes} MB.`,
      "The file holds the console's keys and is not encrypted. Whoever can read it can act as this console.",
    ];
  });
}
