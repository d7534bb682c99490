import { setTimeout as sleep } from "node:timers/promises";
import { failureOf, WINDOW_CLOSED } from "@/lib/core/whatsapp/errors";
import type { LateFailure } from "@/lib/core/whatsapp/webhook";
import { db } from "@/lib/services/db/client";
import { endpointLease } from "../deliver";
import { noteSending } from "../outcome";

const [LOOKS, LOOK_MS] = [10, 100];

/** Meta can report a failure before the sender has stored the message's id. */
async function awaitSender(messageId: string): Promise<void> {
  for (let look = 0; look < LOOKS; look++) {
    const sending = await db().$executeRaw`
      SELECT FROM "Lease" l JOIN "Endpoint" e ON e.id::text = l.id
      WHERE l.kind = ${endpointLease.kind} AND e.channel = 'whatsapp'`;
    if (sending === 0 || (await db().delivery.count({ where: { messageId } })) > 0) return;
    await sleep(LOOK_MS);
  }
}

/** Meta takes most messages at once, and says only later that one could not be delivered. */
export async function noteLateFailure({ messageId, code }: LateFailure): Promise<void> {
  await awaitSender(messageId);
  const covers = await db().delivery.findMany({
    where: { messageId, status: "sent", endpoint: { channel: "whatsapp" } },
    include: { endpoint: true },
  });
  if (!covers[0]) return;
  const { endpoint, sentAt } = covers[0];
  // The next attempt then uses a template, unless they have written since.
  if (code === WINDOW_CLOSED)
    await db().endpoint.updateMany({
      where: { id: endpoint.id, heardAt: { lte: sentAt! } },
      data: { heardAt: null },
    });
  await noteSending(endpoint, covers, failureOf(code));
}
