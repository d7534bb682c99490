import type { ClientBase } from "pg";
import { expect } from "vitest";
import { startCluster } from "@/cli/launcher/database/cluster";
import { loadBackup } from "@/lib/services/backup/load";
import { type Backup, migrationsOf } from "@/lib/services/backup/read";
import { applyMigrations, readMigrations, withMigrationLock } from "@/lib/services/db/migrate";
import { MIGRATIONS } from "../postgres";

/** Gives the folder the cluster that its release would have left, made with this machine's PostgreSQL. */
export async function rebuildCluster(
  data: string,
  backup: Backup,
  adjust?: (client: ClientBase) => Promise<void>,
) {
  const cluster = await startCluster(data);
  await withMigrationLock(cluster.url, async (client) => {
    await applyMigrations(client, migrationsOf(backup, readMigrations(MIGRATIONS)));
    expect(await loadBackup(client, backup)).toEqual([]);
    await adjust?.(client);
  }).finally(cluster.stop);
}
