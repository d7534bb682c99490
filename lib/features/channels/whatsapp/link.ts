import { randomInt } from "node:crypto";
import type { LinkCode } from "@/lib/core/api/devices";
import { Refusal } from "@/lib/core/refusal";
import { secondsAfter } from "@/lib/core/time";
import type { Address } from "@/lib/core/whatsapp/payloads";
import { recordEvent } from "@/lib/services/audit/record";
import {
  lacking,
  mayDecide,
  personActor,
  STRANGER,
  type Actor,
  type PersonActor,
} from "@/lib/services/auth/actor";
import { waitsForAdmin } from "@/lib/services/auth/restored";
import { countLinking, forgetLinking } from "@/lib/services/auth/throttle";
import { isDevice } from "@/lib/services/auth/tokens";
import { databaseNow, db, transaction, type Tx } from "@/lib/services/db/client";
import type { Endpoint } from "@/lib/services/db/generated/client";
import { keyedHash, sealJson } from "@/lib/services/keys";
import { addEndpoint, addressOf, dropEndpoint, endpointKey } from "../endpoints";
import { whatsappSettings } from "./settings";

const CODE_SECONDS = 600;

export interface Sender {
  endpoint: Endpoint;
  person: PersonActor;
}

const hashOf = (digits: string): string => keyedHash("token", `whatsapp code ${digits}`);

function keysOf({ waId, userId }: Address): string[] {
  return [waId, userId && `user ${userId}`].flatMap((id) => (id ? [endpointKey("whatsapp", id)] : []));
}

/** A new code ends the person's earlier one. */
export async function createLinkCode(actor: Actor): Promise<LinkCode> {
  if (!mayDecide(actor)) throw lacking("decide");
  // The number would outlive the pairing, and act with the owner's whole role.
  if (isDevice(actor))
    throw new Refusal("forbidden", "A paired device cannot link a number. Make the code in Settings.");
  whatsappSettings();
  const groups = Array.from({ length: 3 }, () => String(randomInt(10_000)).padStart(4, "0"));
  return transaction(async (tx) => {
    const personId = actor.id;
    const data = {
      hash: hashOf(groups.join("")),
      expiresAt: secondsAfter(await databaseNow(tx), CODE_SECONDS),
    };
    await tx.whatsAppCode.upsert({ where: { personId }, create: { personId, ...data }, update: data });
    await recordEvent(tx, { type: "whatsapp.code_issued", actor, facts: { person: personId } });
    return { code: ["CS", ...groups].join("-"), expiresAt: data.expiresAt.toISOString() };
  });
}

/** True until their latest code has linked a number, even once it has expired. */
export async function isCodeWaiting(actor: Actor): Promise<boolean> {
  if (!mayDecide(actor)) throw lacking("decide");
  return (await db().whatsAppCode.count({ where: { personId: actor.id } })) > 0;
}

async function endpointsOf(tx: Tx, from: Address): Promise<Endpoint[]> {
  const known = await tx.whatsAppSender.findMany({ where: { key: { in: keysOf(from) } } });
  const ids = known.map(({ endpointId }) => endpointId);
  return tx.endpoint.findMany({ where: { id: { in: ids }, liveKey: { not: null } } });
}

async function remember(tx: Tx, endpointId: string, from: Address): Promise<void> {
  for (const key of keysOf(from))
    await tx.whatsAppSender.upsert({ where: { key }, create: { key, endpointId }, update: { endpointId } });
}

async function activePerson(tx: Tx, id: string): Promise<PersonActor | undefined> {
  const person = await tx.person.findFirst({ where: { id, active: true } });
  return person ? personActor({ ...person, channel: "whatsapp" }) : undefined;
}

/** Links the sender to whoever holds the code. Nothing, if the code is not good or they have guessed too often. */
export async function redeemCode(from: Address, digits: string): Promise<Sender | undefined> {
  const identity = from.waId ?? `user ${from.userId}`;
  const attempt = await countLinking(identity);
  if (attempt === "just_throttled")
    await transaction((tx) => recordEvent(tx, { type: "whatsapp.throttled", actor: STRANGER, facts: {} }));
  if (attempt !== "allowed") return undefined;

  return transaction(async (tx) => {
    const [code] = await tx.$queryRaw<{ personId: string }[]>`
      DELETE FROM "WhatsAppCode" WHERE hash = ${hashOf(digits)} AND "expiresAt" > now() RETURNING "personId"`;
    const person = code && (await activePerson(tx, code.personId));
    if (!person) return undefined;
    const endpoint = await addEndpoint(tx, person, {
      channel: "whatsapp",
      personId: person.id,
      identity,
      label: `${from.waId ? "number" : "account"} ending ${identity.slice(-4)}`,
      address: from,
    });
    for (const earlier of await endpointsOf(tx, from))
      if (earlier.id !== endpoint.id) await dropEndpoint(tx, person, earlier, "It was linked again.");
    await remember(tx, endpoint.id, from);
    await forgetLinking(tx, identity);
    return { endpoint, person };
  });
}

/** The active person whom a sender is linked to. A linked number with another user id has changed hands. */
export async function findSender(from: Address): Promise<Sender | undefined> {
  for (const endpoint of await endpointsOf(db(), from)) {
    const linked = addressOf<Address>(endpoint);
    if (linked.userId && from.userId && linked.userId !== from.userId) {
      // Or its new owner would go on reading the requests.
      if (linked.waId) await readdress(endpoint, { userId: linked.userId });
      continue;
    }
    const person = await activePerson(db(), endpoint.personId!);
    if (!person || (await waitsForAdmin(person))) continue;
    if (from.userId && !linked.userId) await readdress(endpoint, from);
    return { endpoint, person };
  }
  return undefined;
}

function readdress({ id }: Endpoint, address: Address): Promise<void> {
  return transaction(async (tx) => {
    const data = { sealedAddress: sealJson(address, id) };
    await tx.endpoint.updateMany({ where: { id, liveKey: { not: null } }, data });
    await remember(tx, id, address);
  });
}
