import { backoffSeconds } from "@/lib/core/channels/pacing";
import { oneLine } from "@/lib/core/text/escape";
import { inertLine } from "@/lib/core/text/inert";
import { secondsAfter } from "@/lib/core/time";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM } from "@/lib/services/auth/actor";
import { databaseNow, transaction, type Tx } from "@/lib/services/db/client";
import type { Delivery, Endpoint } from "@/lib/services/db/generated/client";
import { signal } from "@/lib/services/db/signals";
import type { Sending } from "./channel";
import { dropEndpoint } from "./endpoints";
import { channelOf } from "./registry";

const LONGEST_CAUSE = 300;
/** Wakes every open page, since cards and Settings show how delivery stands. */
const PAGES = "";

function among(deliveries: Delivery[]): { id: { in: string[] } } {
  return { id: { in: deliveries.map(({ id }) => id) } };
}

/** A request that never arrived may be why nobody answered, so it goes on the record. */
async function recordUndelivered(
  tx: Tx,
  endpoint: Endpoint,
  deliveries: Delivery[],
  cause: string,
): Promise<void> {
  // Everyone reads the alert, and only its owner and admins may see a number's ending.
  const owner = endpoint.personId ? await tx.person.findUnique({ where: { id: endpoint.personId } }) : null;
  for (const { actionId } of deliveries.filter(({ event }) => event === "held")) {
    await recordEvent(tx, {
      type: "channel.undelivered",
      actor: SYSTEM,
      actionId: actionId!,
      facts: { endpoint: endpoint.id, channel: endpoint.channel, person: endpoint.personId },
      content: { reason: cause },
      alert: {
        key: `channel ${endpoint.channel}`,
        message: `A request could not be sent by ${channelOf(endpoint).label} to ${owner?.name ?? endpoint.label}. ${cause}`,
      },
    });
  }
}

export function noteOverdue(endpoint: Endpoint, overdue: Delivery[]): Promise<void> {
  const tried = overdue.filter(({ failure }) => failure !== null);
  return transaction(async (tx) => {
    await tx.delivery.updateMany({ where: among(overdue), data: { status: "skipped" } });
    await tx.delivery.updateMany({ where: among(tried), data: { status: "failed" } });
    if (tried[0]) await recordUndelivered(tx, endpoint, tried, tried[0].failure!);
  });
}

/** Records how one message fared. A service that reports a failure only later comes here a second time. */
export function noteSending(
  endpoint: Endpoint,
  covers: Delivery[],
  sending: Sending,
  { folded = false } = {},
): Promise<void> {
  return transaction(async (tx) => {
    const now = await databaseNow(tx);
    const mark = (data: Partial<Delivery>): Promise<unknown> =>
      tx.delivery.updateMany({ where: among(covers), data });
    const attempts = Math.max(...covers.map((delivery) => delivery.attempts)) + 1;
    await signal(tx, PAGES);
    if (sending.status === "skipped") return void (await mark({ status: "skipped" }));
    if (sending.status === "sent") {
      await tx.endpoint.update({ where: { id: endpoint.id }, data: { sentAt: now, failure: null } });
      const { messageId } = sending;
      return void (await mark({ status: "sent", sentAt: now, failure: null, attempts, folded, messageId }));
    }

    const failure = oneLine(inertLine(sending.cause), LONGEST_CAUSE);
    await tx.endpoint.update({ where: { id: endpoint.id }, data: { failure } });
    const unsent = { sentAt: null, failure, attempts };
    if (sending.status === "retry") {
      const dueAt = secondsAfter(now, sending.afterSeconds ?? backoffSeconds(attempts));
      return void (await mark({ ...unsent, status: "pending", dueAt }));
    }
    await mark({ ...unsent, status: "failed" });
    if (sending.status === "gone") await dropEndpoint(tx, SYSTEM, endpoint, failure);
    else await recordUndelivered(tx, endpoint, covers, failure);
  });
}
