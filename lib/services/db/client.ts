import { hash } from "node:crypto";
import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { isRefusal, type Refusal } from "@/lib/core/refusal";
import { config } from "../config";
import { logFault } from "../log";
import { singleton, takeSingleton } from "../singleton";
import { inBatches, type RunStatement } from "./batches";
import { Prisma, PrismaClient } from "./generated/client";
import { listenOn } from "./signals";
import { faultOf, setStorageFault, storageFault } from "./storage-fault";

export type Tx = Prisma.TransactionClient;

interface Connection {
  /** The first is Prisma's, and the last the gate's. On PGlite they are the same one. */
  pools: pg.Pool[];
  prisma: PrismaClient;
  runForGate: RunStatement;
}

const PATIENCE_MS = 15_000;

/**
 * The gate's statements find rows by key, so each is planned once. Without the ban on scans, a plan made while a
 * table was small would read all of it for each call, until the next ANALYZE. The ban on sorts lets a statement choose
 * its index with ORDER BY. Their cost would set off the JIT.
 */
const PLAN_ONCE =
  "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_sort = off; SET jit = off";

interface PoolShape {
  max: number;
  pipeline?: boolean;
  prepare?(client: pg.ClientBase): Promise<unknown>;
}

function noteRefusedWrite(error: pg.DatabaseError): void {
  const fault = faultOf(error);
  if (fault) setStorageFault(fault);
}

function openPool({ max, pipeline, prepare }: PoolShape): pg.Pool {
  const pool = new pg.Pool({
    pipeline,
    connectionString: config.databaseUrl,
    max,
    idleTimeoutMillis: max === 1 ? 0 : 60_000,
    connectionTimeoutMillis: PATIENCE_MS,
    async onConnect(connected) {
      const client = connected as pg.Client;
      // A connection that breaks between two queries of a transaction would otherwise end the process.
      client.on("error", () => undefined);
      client.connection.on("errorMessage", noteRefusedWrite);
      // The adapter reads and writes times as if in UTC. A startup option would lose to one in the URL.
      await client.query("SET TIME ZONE 'UTC'");
      await prepare?.(client);
    },
  });
  // A session stays read-only after its database is not, and after a failover it is on the wrong server.
  pool.on("release", (_error, client) => {
    if (storageFault() === "read_only") void (client as unknown as pg.Client).end();
  });
  return pool.on("error", (error) => logFault("An idle database connection broke", error));
}

function connect(): Connection {
  // PGlite is one session: it takes one connection, which also listens, and no prepared statements.
  const oneSession = config.storage === "pglite";
  const pools = oneSession
    ? [openPool({ max: 1, prepare: listenOn })]
    : [
        openPool({ max: 10 }),
        openPool({ max: 6, pipeline: true, prepare: (client) => client.query(PLAN_ONCE) }),
      ];
  const adapter = new PrismaPg(
    pools[0]!,
    oneSession ? {} : { statementNameGenerator: ({ sql }) => hash("sha1", sql) },
  );
  const prisma = new PrismaClient({
    adapter,
    transactionOptions: { maxWait: PATIENCE_MS, timeout: PATIENCE_MS },
  });
  const runForGate: RunStatement = oneSession
    ? ({ text, values }) => pools[0]!.query(text, values)
    : inBatches(pools[1]!);
  return { pools, prisma, runForGate };
}

export function db(): PrismaClient {
  return singleton("db", connect).prisma;
}

/** A transaction, or `gateDb`. */
export interface RawSql {
  $queryRaw<Rows>(strings: TemplateStringsArray, ...values: unknown[]): Promise<Rows>;
}

const statementNames = new Map<string, string>();

/**
 * For the few statements that every tool call waits on, each its own transaction, with plain values or `Prisma.sql`.
 * They go straight to the driver, on connections that pages and exports cannot use up.
 */
export const gateDb: RawSql = {
  async $queryRaw<Rows>(strings: TemplateStringsArray, ...parts: unknown[]): Promise<Rows> {
    const { text, values } = Prisma.sql(strings, ...parts);
    let name = statementNames.get(text);
    if (!name) statementNames.set(text, (name = hash("sha1", text)));
    return (await singleton("db", connect).runForGate({ text, name, values })).rows as Rows;
  },
};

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
  for (const pool of connection?.pools ?? []) await pool.end();
}
