import { randomInt } from "node:crypto";
import { Refusal } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import { personActor, requireDecider, STRANGER, type Actor } from "@/lib/services/auth/actor";
import { issueCode, spendCode, type IssuedCode } from "@/lib/services/auth/codes";
import { waitsForAdmin } from "@/lib/services/auth/restored";
import { countAttempt, forgetAttempts } from "@/lib/services/auth/throttle";
import { isDevice } from "@/lib/services/auth/tokens";
import { db, transaction, type Tx } from "@/lib/services/db/client";
import type { Endpoint } from "@/lib/services/db/generated/client";
import { sealJson } from "@/lib/services/keys";
import { addEndpoint, addressOf, dropEndpoint, endpointKey } from "../endpoints";
import { chatEvent, type Chat, type Sender } from "./chat";

/** With the channel's name in it, so that a code links in no other. */
const secretOf = ({ name }: Chat, digits: string): string => `${name} code ${digits}`;

const keysOf = (chat: Chat, from: unknown): string[] =>
  chat.identify(from).ids.map((id) => endpointKey(chat.name, id));

export async function createLinkCode(actor: Actor, chat: Chat): Promise<IssuedCode> {
  requireDecider(actor);
  // The link would outlive the pairing, and act with the owner's whole role.
  if (isDevice(actor))
    throw new Refusal(
      "forbidden",
      `A paired device cannot link a ${chat.linking.noun}. Make the code in Settings.`,
    );
  const missing = chat.missing();
  if (missing) throw new Refusal("conflict", `${chat.label} is not set up. ${missing}`);
  const groups = Array.from({ length: 3 }, () => String(randomInt(10_000)).padStart(4, "0"));
  const { type, facts } = chatEvent(chat, "code_issued");
  const event = { type, facts: { ...facts, person: actor.id } };
  const typed = { code: ["CS", ...groups].join("-"), secret: secretOf(chat, groups.join("")), event };
  return transaction((tx) =>
    issueCode(tx, actor, { purpose: "link", personId: actor.id, channel: chat.name }, typed),
  );
}

/** True until their latest code has been used, even once it has expired or a new password has withdrawn it. */
export async function isCodeWaiting(actor: Actor, { name: channel }: Chat): Promise<boolean> {
  requireDecider(actor);
  const latest = { where: { personId: actor.id, channel }, orderBy: { expiresAt: "desc" } } as const;
  const code = await db().oneTimeCode.findFirst({ ...latest, include: { person: true } });
  return code !== null && (!code.spentAt || code.epoch !== code.person!.sessionEpoch);
}

async function endpointsOf(tx: Tx, keys: string[]): Promise<Endpoint[]> {
  const known = await tx.chatSender.findMany({ where: { key: { in: keys } } });
  const ids = known.map(({ endpointId }) => endpointId);
  return tx.endpoint.findMany({ where: { id: { in: ids }, liveKey: { not: null } } });
}

async function remember(tx: Tx, endpointId: string, keys: string[]): Promise<void> {
  for (const key of keys)
    await tx.chatSender.upsert({ where: { key }, create: { key, endpointId }, update: { endpointId } });
}

/** Links the sender to whoever holds the code. Nothing, if the code is not good or they have guessed too often. */
export async function redeemCode(chat: Chat, from: unknown, digits: string): Promise<Sender | undefined> {
  const [{ ids, label }, keys, channel] = [chat.identify(from), keysOf(chat, from), chat.name];
  const attempt = await countAttempt("linking", keys[0]!);
  if (attempt === "just_throttled")
    await recordEvent(db(), { ...chatEvent(chat, "throttled"), actor: STRANGER });
  if (attempt !== "allowed") return undefined;

  return transaction(async (tx) => {
    const code = await spendCode(tx, ["link"], secretOf(chat, digits));
    if (!code?.person) return undefined;
    const person = personActor({ ...code.person, channel });
    const linked = { channel, personId: person.id, identity: ids[0], label, address: from };
    const endpoint = await addEndpoint(tx, person, linked);
    for (const earlier of await endpointsOf(tx, keys))
      if (earlier.id !== endpoint.id) await dropEndpoint(tx, person, earlier, "It was linked again.");
    await remember(tx, endpoint.id, keys);
    await forgetAttempts(tx, "linking", keys[0]!);
    return { chat, endpoint, person };
  });
}

/** The active person whom a sender is linked to. */
export async function findSender(chat: Chat, from: unknown): Promise<Sender | undefined> {
  for (const endpoint of await endpointsOf(db(), keysOf(chat, from))) {
    const { isSame, address } = chat.compare?.(addressOf(endpoint), from) ?? { isSame: true };
    const owner = await db().person.findFirst({ where: { id: endpoint.personId!, active: true } });
    const person = owner && personActor({ ...owner, channel: chat.name });
    const counts = isSame && person && !(await waitsForAdmin(person));
    // An id that has changed hands is always given up, or its new owner would go on reading the requests.
    if (address && (counts || !isSame)) await readdress(chat, endpoint, address);
    if (counts) return { chat, endpoint, person };
  }
  return undefined;
}

function readdress(chat: Chat, { id }: Endpoint, address: unknown): Promise<void> {
  return transaction(async (tx) => {
    const data = { sealedAddress: sealJson(address, id) };
    await tx.endpoint.updateMany({ where: { id, liveKey: { not: null } }, data });
    await remember(tx, id, keysOf(chat, address));
  });
}
