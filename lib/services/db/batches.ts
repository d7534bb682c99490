import type pg from "pg";

export type RunStatement = (statement: pg.QueryConfig) => Promise<pg.QueryResult>;

interface Waiting {
  statement: pg.QueryConfig;
  resolve(result: pg.QueryResult): void;
  reject(error: unknown): void;
}

/** Each commits and flushes in turn, so the last of a longer batch would wait on a slow disk. */
const LARGEST_BATCH = 8;

/** Whether all succeeded. */
async function send(client: pg.PoolClient, batch: Waiting[]): Promise<boolean> {
  let failed = false;
  const { stream } = client.connection;
  stream.cork();
  const answers = batch.map(({ statement, resolve, reject }) =>
    client.query(statement).then(resolve, (error: unknown) => {
      failed = true;
      reject(error);
    }),
  );
  stream.uncork();
  await Promise.all(answers);
  return !failed;
}

/**
 * Like `pool.query`, but statements that are waiting for a connection share the next free one, in one write. Waking a
 * server process costs about as much as a small statement. Each is still its own transaction, and fails alone.
 * The pool must have `pipeline` set.
 */
export function inBatches(pool: pg.Pool): RunStatement {
  const waiting = new Set<Waiting>();

  /** Empty if `own` has already gone with another. */
  function batchLedBy(own: Waiting): Waiting[] {
    if (!waiting.delete(own)) return [];
    const batch = [own];
    for (const other of waiting) {
      if (batch.length === LARGEST_BATCH) break;
      waiting.delete(other);
      batch.push(other);
    }
    return batch;
  }

  // Every statement asks for a connection, so the pool's own timeout bounds each wait.
  async function takeTurn(own: Waiting): Promise<void> {
    let client: pg.PoolClient;
    try {
      client = await pool.connect();
    } catch (error) {
      if (waiting.delete(own)) own.reject(error);
      return;
    }
    const isSound = await send(client, batchLedBy(own));
    client.release(!isSound);
  }

  return (statement) =>
    new Promise((resolve, reject) => {
      const own = { statement, resolve, reject };
      waiting.add(own);
      void takeTurn(own);
    });
}
