import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { startCluster } from "@/cli/launcher/database/cluster";
import { packageRoot } from "@/cli/package-root";
import { migrate } from "@/lib/services/db/migrate";

export const MIGRATIONS = join(packageRoot, "prisma/migrations");
const TEMPLATE = "migrated";

/** Runs one statement on a connection of its own, and returns the rows. */
export async function query(databaseUrl: string, sql: string, values?: unknown[]) {
  const client = new pg.Client({ connectionString: databaseUrl });
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

async function createDatabase(name: string, template: string): Promise<string> {
  const cluster = process.env.TEST_CLUSTER_URL;
  if (!cluster) throw new Error("No test cluster is running: call startTestPostgres in the global setup.");
  await query(cluster, `CREATE DATABASE ${name} TEMPLATE ${template}`);
  const url = new URL(cluster);
  url.pathname = name;
  return url.href;
}

const newName = () => `test_${randomBytes(6).toString("hex")}`;

/** The URL of a new database with every migration applied. */
export function createTestDatabase(): Promise<string> {
  return createDatabase(newName(), TEMPLATE);
}

/** The URL of a new database with no tables. */
export function createEmptyDatabase(): Promise<string> {
  return createDatabase(newName(), "template0");
}

/**
 * Starts the one cluster of a test run, and returns the way to stop it, as the global setups of Vitest
 * and Playwright both expect. Workers find it through the environment.
 */
export async function startTestPostgres(): Promise<() => Promise<void>> {
  const data = mkdtempSync(join(tmpdir(), "countersign-test-"));
  const cluster = await startCluster(data);
  const stop = async () => {
    await cluster.stop();
    rmSync(data, { recursive: true });
  };
  try {
    process.env.TEST_CLUSTER_URL = cluster.url;
    await migrate(await createDatabase(TEMPLATE, "template0"), MIGRATIONS);
  } catch (error) {
    await stop();
    throw error;
  }
  return stop;
}
