import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { config } from "../config";
import { singleton } from "../singleton";

/** `record_event` notifies this channel with the action's id, or with nothing for other events. */
const CHANNEL = "countersign";
const ANY = "*";
const RECONNECT_MS = 1000;

type Wake = () => void;

function subscribers(): Map<string, Set<Wake>> {
  return singleton("subscribers", () => new Map());
}

function wake(topic: string): void {
  subscribers()
    .get(topic)
    ?.forEach((subscriber) => subscriber());
}

/** Calls back after a change to one action, or to anything. A signal can be lost, so also poll slowly. */
export function onChange(subscriber: Wake, actionId: string = ANY): () => void {
  const topics = subscribers();
  const group = topics.get(actionId) ?? new Set();
  topics.set(actionId, group.add(subscriber));
  return () => {
    if (group.delete(subscriber) && group.size === 0) topics.delete(actionId);
  };
}

export async function listenOn(client: pg.ClientBase): Promise<void> {
  client.on("notification", ({ payload }) => {
    if (payload) wake(payload);
    wake(ANY);
  });
  await client.query(`LISTEN ${CHANNEL}`);
  // Anything may have happened while nobody listened.
  for (const topic of subscribers().keys()) wake(topic);
}

/** Holds this replica's one listening connection, reconnecting until it is told to stop. */
export async function keepListening(stop: AbortSignal): Promise<void> {
  if (config.storage === "pglite") return;
  while (!stop.aborted) {
    const client = new pg.Client({
      connectionString: config.databaseUrl,
      keepAlive: true,
      connectionTimeoutMillis: 5000,
    });
    let finish: Wake = () => undefined;
    await new Promise<void>((resolve) => {
      finish = resolve;
      stop.addEventListener("abort", finish);
      client.on("error", finish).on("end", finish);
      client
        .connect()
        .then(() => listenOn(client))
        .catch(finish);
    });
    stop.removeEventListener("abort", finish);
    await client.end().catch(() => undefined);
    await sleep(RECONNECT_MS, undefined, { signal: stop }).catch(() => undefined);
  }
}
