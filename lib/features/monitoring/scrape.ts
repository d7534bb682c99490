import { setTimeout as sleep } from "node:timers/promises";
import { Gauge, Registry } from "prom-client";
import { Refusal } from "@/lib/core/refusal";
import { secretHash } from "@/lib/services/auth/tokens";
import { db } from "@/lib/services/db/client";
import { storageFault } from "@/lib/services/db/storage-fault";
import { waiters } from "@/lib/services/db/wait";
import { replicaMetrics } from "@/lib/services/telemetry/metrics";
import { metricsToken } from "@/lib/services/telemetry/settings";

/** Well inside Prometheus's ten seconds, so that a database that hangs does not hide the other figures. */
const PATIENCE_MS = 4000;

const GAUGES = {
  database_up: "1 if the database answered this scrape, and is not known to refuse writes.",
  waiters: "Long-polls open on this replica, by agents and companions.",
  open_holds: "Tool calls waiting for a person.",
  staged_writes: "Staged writes waiting for a person.",
  running_undos: "Undos that have not ended.",
  open_alerts: "Alerts that nobody has acknowledged.",
  frozen: "1 while the whole console is frozen.",
  unsealed_events: "Audit events not yet in the Merkle tree.",
  seal_lag_seconds: "The age of the oldest unsealed audit event.",
  outbox_pending: "Messages not yet sent.",
  outbox_lag_seconds: "The age of the oldest unsent message.",
};

type Readings = Partial<Record<keyof typeof GAUGES, number>>;

async function readDatabase(): Promise<Readings> {
  const [row] = await db().$queryRaw<[Readings]>`
    SELECT 1 AS database_up, held.*, outbox.*,
      (SELECT count(*)::int FROM "Action" WHERE state = 'reversing') AS running_undos,
      (SELECT count(*)::int FROM "Alert" WHERE "openKey" IS NOT NULL) AS open_alerts,
      (SELECT count("frozenAt")::int FROM "Instance") AS frozen,
      (SELECT count(*)::int FROM "AuditPending") AS unsealed_events,
      (SELECT coalesce(extract(epoch FROM clock_timestamp() - min(at)), 0)::float8 FROM "AuditEvent"
        WHERE id = (SELECT "eventId" FROM "AuditPending" ORDER BY serial LIMIT 1)) AS seal_lag_seconds
    FROM (SELECT count(*) FILTER (WHERE kind = 'tool_call')::int AS open_holds,
        count(*) FILTER (WHERE kind = 'staged_write')::int AS staged_writes FROM "Action" WHERE state = 'held') held,
      (SELECT count(*)::int AS outbox_pending,
        coalesce(extract(epoch FROM clock_timestamp() - min("createdAt")), 0)::float8 AS outbox_lag_seconds
        FROM "Delivery" WHERE status = 'pending') outbox`;
  return storageFault() ? { ...row, database_up: 0 } : row;
}

function readDatabaseOrGiveUp(): Promise<Readings> {
  const down = { database_up: 0 };
  return Promise.race([readDatabase().catch(() => down), sleep(PATIENCE_MS, down, { ref: false })]);
}

/** The token is no actor's, so it opens nothing else, and it is checked without the database. */
export async function scrapeMetrics(token: string): Promise<{ text: string; contentType: string }> {
  const expected = metricsToken();
  if (!expected) throw new Refusal("not_found", "Metrics are off. Set COUNTERSIGN_METRICS_TOKEN.");
  // Keyed hashes, so that the time a comparison takes tells nothing.
  if (secretHash(token) !== secretHash(expected))
    throw new Refusal("unauthenticated", "Metrics take only the token in COUNTERSIGN_METRICS_TOKEN.");

  const readings: Readings = { ...(await readDatabaseOrGiveUp()), waiters: waiters().count };
  const now = new Registry();
  for (const [name, help] of Object.entries(GAUGES)) {
    const value = readings[name as keyof Readings];
    if (value !== undefined) new Gauge({ name: `countersign_${name}`, help, registers: [now] }).set(value);
  }
  return {
    text: `${await now.metrics()}\n${await replicaMetrics().metrics()}`,
    contentType: now.contentType,
  };
}
