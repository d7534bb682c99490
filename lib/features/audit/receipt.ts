import { noSuchAction } from "@/lib/actions/wire";
import { inclusionPath } from "@/lib/core/merkle/proofs";
import { receiptDigest, type ProvenReceipt, type ProvenRecord } from "@/lib/core/merkle/receipt";
import { RECEIPT_EVENT, RECEIPT_FORMAT, RECEIPT_LIMITS } from "@/lib/core/merkle/receipt-format";
import { formatTlogProof } from "@/lib/core/merkle/tlog-proof";
import { Refusal } from "@/lib/core/refusal";
import { countOf } from "@/lib/core/text/words";
import { bodyOf } from "@/lib/services/audit/content";
import type { OwnCheckpoint } from "@/lib/services/audit/signer";
import { readProof } from "@/lib/services/audit/tree-store";
import type { Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { isId, newId } from "@/lib/services/db/ids";
import { recordAndSeal, requireExporter } from "./export";

async function eventsOf(actionId: string): Promise<{ id: string; entry: string }[]> {
  const events = await db().auditEvent.findMany({
    where: { actionId },
    select: { id: true, entry: true },
    orderBy: { serial: "asc" },
    take: RECEIPT_LIMITS.records + 1,
  });
  let bytes = 0;
  for (const { id: eventId } of events)
    bytes += Buffer.byteLength(bodyOf(await db().auditContent.findUnique({ where: { eventId } })) ?? "");
  if (events.length <= RECEIPT_LIMITS.records && bytes <= RECEIPT_LIMITS.contentBytes) return events;
  const limits = `${countOf(RECEIPT_LIMITS.records, "record")} or ${RECEIPT_LIMITS.contentBytes / 2 ** 20} MiB`;
  throw new Refusal(
    "too_large",
    `This action is over a receipt's limit of ${limits}. Export the log instead.`,
  );
}

async function prove(eventId: string, { log, size, note }: OwnCheckpoint): Promise<ProvenRecord> {
  const leaf = await db().auditLeaf.findUnique({ where: { eventId_log: { eventId, log } } });
  const event = await db().auditEvent.findUnique({ where: { id: eventId }, include: { content: true } });
  if (!leaf || !event || leaf.index >= size)
    throw new Refusal("conflict", `The event ${eventId} is not in the sealed log. See History, under Log.`);
  const index = Number(leaf.index);
  const hashes = await readProof(db(), log, inclusionPath(index, size));
  return {
    index,
    entry: event.entry,
    content: event.content ? { salt: event.content.salt, body: bodyOf(event.content)! } : undefined,
    proof: formatTlogProof({ index, hashes, checkpoint: note }),
  };
}

/** One action's records, with their content and all that is needed to check them offline. */
export async function exportReceipt(actor: Actor, actionId: string): Promise<ProvenReceipt> {
  requireExporter(actor);
  const events = isId(actionId) ? await eventsOf(actionId) : [];
  if (events.length === 0) throw noSuchAction();
  const id = newId();
  const digest = receiptDigest(events.map(({ entry }) => entry));
  // Not under the action's id: reading about an action is no step in its life.
  const facts = { action: actionId, records: events.length, digest };
  const checkpoint = await recordAndSeal({ id, type: RECEIPT_EVENT, actor, facts });
  const records: ProvenRecord[] = [];
  for (const event of [...events, { id }]) records.push(await prove(event.id, checkpoint));
  return { format: RECEIPT_FORMAT, action: actionId, records };
}
