import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { withConnection } from "@/lib/services/db/migrate";
import { writePrivateFile } from "../data-folder";
import { readTextFile } from "../text-file";

export const SECRET_FILE = "secret";
const SHORTEST = 32;

function checked(secret: string, source: string): string {
  if (secret.length >= SHORTEST) return secret;
  throw new Refusal(
    "invalid",
    `${source} has ${secret.length} characters, and a secret needs ${SHORTEST}. For a new console, make one with: openssl rand -base64 32`,
  );
}

/** The secret in the environment, if any. Trimmed like the file, so that one can be pasted into the other. */
export function givenSecret(): string | undefined {
  const secret = process.env.COUNTERSIGN_SECRET;
  return secret ? checked(secret.trim(), "COUNTERSIGN_SECRET") : undefined;
}

function hasOwner(databaseUrl: string): Promise<boolean> {
  return withConnection(
    databaseUrl,
    async (client) => (await client.query('SELECT FROM "Instance"')).rowCount !== 0,
  );
}

/** The secret in a data folder, if it has one. */
export function readSecret(data: string): string | undefined {
  const file = join(data, SECRET_FILE);
  if (!existsSync(file)) return undefined;
  if (statSync(file).mode & 0o077) chmodSync(file, 0o600);
  return checked(readTextFile(file, "the secret").trim(), file);
}

/** The data folder's secret. One is made only for a migrated database that no console has used yet. */
export async function storedSecret(data: string, databaseUrl: string): Promise<string> {
  const stored = readSecret(data);
  if (stored) return stored;
  const file = join(data, SECRET_FILE);
  if (await hasOwner(databaseUrl)) {
    throw new Refusal(
      "conflict",
      `This database already has a secret, and ${file} is missing. Set COUNTERSIGN_SECRET to it, or copy that file from the console that made it.`,
    );
  }
  const secret = randomBytes(32).toString("base64url");
  writePrivateFile(file, `${secret}\n`);
  return secret;
}
