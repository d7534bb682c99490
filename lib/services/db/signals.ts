import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { config } from "../config";
import { singleton } from "../singleton";
import type { Prisma } from "./generated/client";

/** `record_event` notifies this channel with the action's id, or with nothing for other events. */
const CHANNEL = "countersign";
const ANY = "*";
/** A topic that starts with this concerns no page, so it wakes only its own subscribers. */
const PRIVATE = "~";
const RECONNECT_MS = 1000;

const ignore = (): void => undefined;

/** Each topic is an event. One named `error` would otherwise be thrown. */
function changes(): EventEmitter {
  return singleton("changes", () => new EventEmitter().setMaxListeners(0).on("error", ignore));
}

/** Calls back after a change to one topic, such as an action's id, or to anything. A signal can be lost, so also poll slowly. */
export function onChange(subscriber: () => void, topic: string = ANY): () => void {
  changes().on(topic, subscriber);
  return () => void changes().off(topic, subscriber);
}

export function privateTopic(name: string): string {
  return `${PRIVATE}${name}`;
}

/** Wakes a topic's subscribers on every replica, once the transaction commits. */
export async function signal(tx: Prisma.TransactionClient, topic: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_notify(${CHANNEL}, ${topic})`;
}

export async function listenOn(client: pg.ClientBase): Promise<void> {
  client.on("notification", ({ payload }) => {
    if (payload) changes().emit(payload);
    if (!payload?.startsWith(PRIVATE)) changes().emit(ANY);
  });
  await client.query(`LISTEN ${CHANNEL}`);
  // Anything may have happened while nobody listened.
  for (const topic of changes().eventNames()) changes().emit(topic);
}

/** Holds this replica's one listening connection, reconnecting until it is told to stop. */
export async function keepListening(stop: AbortSignal): Promise<void> {
  if (config.storage === "pglite") return;
  while (!stop.aborted) {
    const client = new pg.Client({
      connectionString: config.databaseUrl,
      keepAlive: true,
      connectionTimeoutMillis: 5000,
    }).on("error", ignore);
    // `once` also gives up on the client's first error.
    const ended = once(client, "end", { signal: stop });
    await Promise.all([ended, client.connect().then(() => listenOn(client))]).catch(ignore);
    await client.end().catch(ignore);
    await sleep(RECONNECT_MS, undefined, { signal: stop }).catch(ignore);
  }
}
