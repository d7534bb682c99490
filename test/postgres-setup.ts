import { query, startTestPostgres } from "./postgres";

/**
 * The global setup of Vitest and Playwright. Nothing crashes this cluster, so it need not wait for the disk: tests of
 * durability start their own.
 */
export default async function startSharedPostgres() {
  // Each Vitest project asks, and the first one's serves them all.
  if (process.env.TEST_CLUSTER_URL) return undefined;
  const stop = await startTestPostgres();
  for (const setting of ["fsync", "full_page_writes", "autovacuum"])
    await query(process.env.TEST_CLUSTER_URL!, `ALTER SYSTEM SET ${setting} = off`);
  await query(process.env.TEST_CLUSTER_URL!, "SELECT pg_reload_conf()");
  return stop;
}
