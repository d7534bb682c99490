import { Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { may, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db, lockByName, transaction, type Tx } from "@/lib/services/db/client";
import type { Endpoint } from "@/lib/services/db/generated/client";
import { isId, newId } from "@/lib/services/db/ids";
import { keyedHash, sealJson, unsealJson } from "@/lib/services/keys";

const MOST_FOR_A_PERSON = 20;

export interface NewEndpoint {
  channel: string;
  personId: string | null;
  /** What makes it the same endpoint again, such as a number or a URL. */
  identity: string;
  label: string;
  address: unknown;
}

export function endpointKey(channel: string, identity: string): string {
  return keyedHash("token", `endpoint ${channel} ${identity}`);
}

export function addressOf<Address>({ id, sealedAddress }: Endpoint): Address {
  return unsealJson<Address>(sealedAddress!, id);
}

/** An endpoint has one owner: linking it again refreshes it, or takes it from whoever had it. */
export async function addEndpoint(
  tx: Tx,
  actor: Actor,
  { identity, address, ...fields }: NewEndpoint,
): Promise<Endpoint> {
  const liveKey = endpointKey(fields.channel, identity);
  await lockByName(tx, liveKey);
  const earlier = await tx.endpoint.findUnique({ where: { liveKey } });
  const id = earlier && earlier.personId === fields.personId ? earlier.id : newId();
  const data = {
    ...fields,
    label: inertLine(fields.label),
    liveKey,
    sealedAddress: sealJson(address, id),
  };
  if (id === earlier?.id) return tx.endpoint.update({ where: { id }, data });

  if (earlier) await dropEndpoint(tx, actor, earlier, "It was linked by someone else.");
  const { personId, channel } = fields;
  if (
    personId &&
    (await tx.endpoint.count({ where: { personId, liveKey: { not: null } } })) >= MOST_FOR_A_PERSON
  )
    throw new Refusal(
      "conflict",
      `A person can be reached in at most ${MOST_FOR_A_PERSON} places. Remove one first.`,
    );
  const endpoint = await tx.endpoint.create({ data: { id, ...data } });
  await recordEvent(tx, {
    type: "channel.linked",
    actor,
    facts: { endpoint: id, channel, person: personId },
    content: { label: data.label },
  });
  return endpoint;
}

export async function dropEndpoint(
  tx: Tx,
  actor: Actor,
  { id, channel, personId }: Endpoint,
  reason?: string,
): Promise<void> {
  const { count } = await tx.endpoint.updateMany({
    where: { id, liveKey: { not: null } },
    data: { liveKey: null, sealedAddress: null },
  });
  if (count === 0) return;
  await tx.delivery.updateMany({ where: { endpointId: id, status: "pending" }, data: { status: "skipped" } });
  await recordEvent(tx, {
    type: "channel.unlinked",
    actor,
    facts: { endpoint: id, channel, person: personId },
    content: reason ? { reason } : undefined,
  });
}

/** A person's own, or any for an admin. */
export async function ownEndpoint(actor: Actor, id: string): Promise<Endpoint> {
  requireAbility(actor, "read");
  const endpoint = isId(id) ? await db().endpoint.findFirst({ where: { id, liveKey: { not: null } } }) : null;
  if (endpoint && (may(actor, "manage") || endpoint.personId === actor.id)) return endpoint;
  throw new Refusal("not_found", "There is no such number, browser or webhook.");
}

export async function removeEndpoint(actor: Actor, id: string): Promise<void> {
  const endpoint = await ownEndpoint(actor, id);
  if (!endpoint.personId)
    throw new Refusal("conflict", "A webhook is set, and removed, in the console's environment.");
  await transaction((tx) => dropEndpoint(tx, actor, endpoint));
}
