import { Lease } from "@/lib/jobs/lease";
import { databaseNow, db } from "@/lib/services/db/client";
import { Prisma, type Endpoint } from "@/lib/services/db/generated/client";
import { logFault } from "@/lib/services/log";
import { stopping } from "@/lib/services/stopping";
import type { Message, Sending } from "./channel";
import { nextStep } from "./compose";
import { addressOf } from "./endpoints";
import { noteOverdue, noteSending } from "./outcome";
import { channelOf } from "./registry";

const SEND_MS = 10_000;
/** Longer than a sending. If a replica dies with a message in flight, it is sent again after this. */
export const endpointLease = new Lease("endpoint", 15);
const MOST_READ = 500;

/** Each endpoint is served by itself, so that one which hangs holds up no other. Resolves once they are started. */
export async function deliverDue(): Promise<{ served: Promise<unknown> }> {
  const due = Prisma.sql`
    SELECT DISTINCT "endpointId" AS id FROM "Delivery" WHERE status = 'pending' AND least("dueAt", deadline) <= now()`;
  const serving = (await endpointLease.free(due, MOST_READ)).map((id) =>
    serve(id).catch((error: unknown) => logFault("Sending messages failed", error)),
  );
  return { served: Promise.all(serving) };
}

function serve(id: string): Promise<void> {
  return endpointLease.run(id, async (renew) => {
    while (!stopping().signal.aborted && (await sendNext(id)) && (await renew()));
    return "done";
  });
}

/** False when nothing more is due. */
async function sendNext(id: string): Promise<boolean> {
  const endpoint = await db().endpoint.findUniqueOrThrow({ where: { id }, include: { person: true } });
  const pending = await db().delivery.findMany({
    where: { endpointId: id, status: "pending" },
    orderBy: { createdAt: "asc" },
    take: MOST_READ,
  });
  const now = await databaseNow();
  const overdue = pending.filter(({ deadline }) => deadline <= now);
  if (overdue.length > 0) {
    await noteOverdue(endpoint, overdue);
    return true;
  }
  if (!pending.some(({ dueAt }) => dueAt <= now)) return false;

  const step = endpoint.liveKey ? await nextStep(endpoint, pending, now) : { covers: pending };
  const where = { id: { in: step.covers.map((delivery) => delivery.id) } };
  if ("until" in step) await db().delivery.updateMany({ where, data: { dueAt: step.until } });
  else if (!("message" in step)) await db().delivery.updateMany({ where, data: { status: "skipped" } });
  else {
    const leftMs = Math.max(...step.covers.map(({ deadline }) => deadline.getTime())) - now.getTime();
    const sending = await send(endpoint, step.message, now, Math.min(SEND_MS, leftMs));
    await noteSending(endpoint, step.covers, sending, { folded: step.message.kind === "burst" });
  }
  return true;
}

async function send(endpoint: Endpoint, message: Message, now: Date, withinMs: number): Promise<Sending> {
  const channel = channelOf(endpoint);
  const missing = channel.missing();
  if (missing) return { status: "failed", cause: missing };
  const heardSecondsAgo = endpoint.heardAt && (now.getTime() - endpoint.heardAt.getTime()) / 1000;
  const signal = AbortSignal.timeout(withinMs);
  try {
    return await channel.send(
      { endpointId: endpoint.id, address: addressOf(endpoint), heardSecondsAgo },
      message,
      signal,
    );
  } catch (error) {
    if (signal.aborted)
      return { status: "retry", cause: `No answer came within ${Math.ceil(withinMs / 1000)} s.` };
    // Only the code: a message can quote an address, and some of those are secrets.
    const { code } = ((error as Error).cause ?? error) as { code?: unknown };
    if (typeof code === "string") return { status: "retry", cause: `It could not be reached (${code}).` };
    logFault(`A ${channel.label} message could not be sent`, error);
    return { status: "retry", cause: "It could not be sent. The console's log has the cause." };
  }
}
