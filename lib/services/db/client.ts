import { hash } from "node:crypto";
import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { isRefusal, type Refusal } from "@/lib/core/refusal";
import { config } from "../config";
import { logFault } from "../log";
import { singleton, takeSingleton } from "../singleton";
import { PrismaClient, type Prisma } from "./generated/client";
import { listenOn } from "./signals";

export type Tx = Prisma.TransactionClient;

interface Connection {
  pool: pg.Pool;
  prisma: PrismaClient;
}

const PATIENCE_MS = 15_000;

function connect(): Connection {
  // PGlite is one session: it takes one connection, which also listens, and no prepared statements.
  const oneSession = config.storage === "pglite";
  const pool = new pg.Pool({
    connectionString: config.databaseUrl,
    max: oneSession ? 1 : 16,
    idleTimeoutMillis: oneSession ? 0 : 60_000,
    connectionTimeoutMillis: PATIENCE_MS,
    async onConnect(client) {
      // A connection that breaks between two queries of a transaction would otherwise end the process.
      client.on("error", () => undefined);
      // The adapter reads and writes times as if in UTC. A startup option would lose to one in the URL.
      await client.query("SET TIME ZONE 'UTC'");
      if (oneSession) await listenOn(client);
    },
  });
  pool.on("error", (error) => logFault("An idle database connection broke", error));
  const adapter = new PrismaPg(
    pool,
    oneSession ? {} : { statementNameGenerator: ({ sql }) => hash("sha1", sql) },
  );
  const prisma = new PrismaClient({
    adapter,
    transactionOptions: { maxWait: PATIENCE_MS, timeout: PATIENCE_MS },
  });
  return { pool, prisma };
}

export function db(): PrismaClient {
  return singleton("db", connect).prisma;
}

function commitSteps(): WeakMap<Tx, (() => void)[]> {
  return singleton("commitSteps", () => new WeakMap());
}

/** Runs `step` once this `transaction` has committed, and never if it rolls back. It must not throw. */
export function afterCommit(tx: Tx, step: () => void): void {
  commitSteps().get(tx)?.push(step);
}

/**
 * Use only `tx` inside: on PGlite the root client would wait for ever. A thrown refusal rolls back; a returned
 * one is thrown after the commit, so that what led to it stays on the record.
 */
export async function transaction<T>(work: (tx: Tx) => Promise<T | Refusal>): Promise<T> {
  const committed: (() => void)[] = [];
  const result = await db().$transaction((tx) => {
    commitSteps().set(tx, committed);
    return work(tx);
  });
  for (const step of committed) step();
  if (isRefusal(result)) throw result;
  return result;
}

/** Replicas' clocks differ, so every deadline goes by this one. */
export async function databaseNow(tx: Tx = db()): Promise<Date> {
  const [row] = await tx.$queryRaw<[{ now: Date }]>`SELECT clock_timestamp() AS now`;
  return row.now;
}

/** Queues transactions that name the same thing, across replicas. */
export async function lockByName(tx: Tx, name: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${name}, 0))`;
}

export async function closeDb(): Promise<void> {
  const connection = takeSingleton<Connection>("db");
  await connection?.prisma.$disconnect();
  await connection?.pool.end();
}
