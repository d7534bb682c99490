import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { startConsole, type TestConsole } from "@/test/console";
import { createTestDatabase, query, startTestPostgres } from "@/test/postgres";
import { closeConnections } from "./client";

/** Calls are still counted, but never refused. */
export const POLICY = "rate_limit: { calls_per_minute: 1000000000, changes_per_minute: 1000000000 }";

/** Two replicas on one database. Agents call the first, and people the second. */
export interface Site {
  databaseUrl: string;
  replicas: TestConsole[];
  agentApi: string;
  peopleApi: string;
  health: string;
  approver: string;
  agents: string[];
}

export type OpenSite = (agents: number, fill?: (databaseUrl: string) => Promise<void>) => Promise<Site>;

async function requireDurable(databaseUrl: string): Promise<void> {
  const off = await query(
    databaseUrl,
    "SELECT name FROM pg_settings WHERE name IN ('fsync', 'synchronous_commit') AND setting = 'off'",
  );
  if (off.length > 0) throw new Error(`PostgreSQL runs with ${off[0].name} off, so nothing is durable.`);
}

/** Gives `work` the way to open sites on one cluster, and stops them all afterwards. */
export async function withSites<T>(work: (open: OpenSite) => Promise<T>): Promise<T> {
  const stopPostgres = await startTestPostgres();
  const running: TestConsole[] = [];
  try {
    return await work(async (agentCount, fill) => {
      const databaseUrl = await createTestDatabase();
      await requireDurable(databaseUrl);
      await fill?.(databaseUrl);
      const options = { databaseUrl, secret: randomBytes(32).toString("hex"), policy: POLICY };
      for (let replica = 0; replica < 2; replica++) running.push(await startConsole(options));
      const [first, second] = running.slice(-2) as [TestConsole, TestConsole];
      const agents: string[] = [];
      while (agents.length < agentCount) agents.push(await first.token("agent", `bench-${agents.length}`));
      return {
        databaseUrl,
        replicas: [first, second],
        agentApi: `${first.url}/api/v1`,
        peopleApi: `${second.url}/api/v1`,
        health: `${first.url}/api/health`,
        approver: await first.token("approver", "approver@example.com"),
        agents,
      };
    });
  } finally {
    closeConnections();
    for (const replica of running) await replica.stop();
    await stopPostgres();
  }
}

/** Waits until every event is sealed and indexed, so that one round's work is not charged to the next. */
export async function caughtUp({ databaseUrl }: Pick<Site, "databaseUrl">): Promise<void> {
  const queued = `SELECT FROM "AuditPending" UNION ALL SELECT FROM "IndexQueue" LIMIT 1`;
  while ((await query(databaseUrl, queued)).length > 0) await sleep(250);
}
