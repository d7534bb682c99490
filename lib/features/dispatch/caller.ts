import { hash, randomUUID } from "node:crypto";
import type { AgentActor } from "@/lib/services/auth/actor";
import { db, type Tx } from "@/lib/services/db/client";
import { DISPATCH_KEY } from "./key";

/** A cancellation is kept as a lease that ran out when it came, so that every replica can see it. */
const CANCELLED = "cancelled request";
/** A cancellation has its own connection, so it can arrive before its call. */
const OVERTAKING_SECONDS = 5;

/** One request of one MCP client. */
export interface McpRequest {
  agent: AgentActor;
  session?: string;
  requestId: string | number;
}

export interface Caller extends McpRequest {
  /** When the request came, by `performance.now()`. */
  cameAt: number;
  /** Aborted when the client has gone. */
  gone: AbortSignal;
  /** Tells the client what its call is waiting for. */
  report(status: string): void;
}

/** Starts the idempotency key of the action that this request proposes. */
export function keyOf({ session, requestId }: McpRequest): string {
  return `${DISPATCH_KEY}${session} ${hash("sha1", JSON.stringify(requestId))} `;
}

const cancellationId = (request: McpRequest): string => `${request.agent.id} ${keyOf(request)}`;

export async function noteCancellation(request: McpRequest): Promise<void> {
  await db()
    .$executeRaw`DELETE FROM "Lease" WHERE kind = ${CANCELLED} AND until < now() - interval '10 minutes'`;
  await db().$executeRaw`
    INSERT INTO "Lease" (kind, id, holder, until)
    VALUES (${CANCELLED}, ${cancellationId(request)}, ${randomUUID()}::uuid, now())
    ON CONFLICT (kind, id) DO UPDATE SET until = excluded.until`;
}

/** Whether the client has gone, or has cancelled this request. An older cancellation was of another with the same id. */
export async function hasGivenUp(caller: Caller, tx: Tx = db()): Promise<boolean> {
  const seconds = (performance.now() - caller.cameAt) / 1000 + OVERTAKING_SECONDS;
  const cancellations = await tx.$executeRaw`
    SELECT FROM "Lease" WHERE kind = ${CANCELLED} AND id = ${cancellationId(caller)}
      AND until > clock_timestamp() - make_interval(secs => ${seconds}::float8)`;
  return cancellations > 0 || caller.gone.aborted;
}
