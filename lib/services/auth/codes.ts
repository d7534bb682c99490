import { DAY_SECONDS, secondsAfter } from "@/lib/core/time";
import type { NewEvent } from "../audit/events";
import { recordEvent } from "../audit/record";
import { databaseNow, db, lockByName, type Tx } from "../db/client";
import type { CodePurpose, OneTimeCode, Person, Prisma } from "../db/generated/client";
import { newId } from "../db/ids";
import type { Actor } from "./actor";
import { newSecret, secretHash } from "./tokens";

const LIFETIME_SECONDS: Record<CodePurpose, number> = {
  setup: DAY_SECONDS,
  invite: 7 * DAY_SECONDS,
  reset: 3600,
  enrol: 900,
  pair: 300,
  link: 600,
};

export interface IssuedCode {
  code: string;
  expiresAt: string;
}

type Terms = Pick<OneTimeCode, "purpose"> &
  Partial<Pick<OneTimeCode, "role" | "login" | "personId" | "channel" | "allowsObserve">>;

/** A code short enough to type, which people make for themselves. It ends with their sessions. */
interface TypedCode {
  code: string;
  /** What `spendCode` will be given, however the code is typed. */
  secret: string;
  event: Pick<NewEvent, "type" | "facts">;
}

export type LiveCode = OneTimeCode & { person: Person | null };

/** A new code for a person or a login withdraws their last one of that kind. */
export async function issueCode(tx: Tx, actor: Actor, terms: Terms, typed?: TypedCode): Promise<IssuedCode> {
  const { login, ...facts } = terms;
  const { purpose, personId, channel } = terms;
  if (personId || login) {
    await lockByName(tx, `code ${personId ?? login}`);
    await withdrawCodes(tx, { purpose, personId, login, channel });
  }
  // The prefix keeps a code from starting with "-", which a command line would take for a flag.
  const code = typed?.code ?? newSecret("csc_", 18).secret;
  const [id, hash] = [newId(), secretHash(typed?.secret ?? code)];
  const expiresAt = secondsAfter(await databaseNow(tx), LIFETIME_SECONDS[purpose]);
  const authority = typed
    ? { epoch: (await tx.person.findUniqueOrThrow({ where: { id: personId! } })).sessionEpoch }
    : { issuerId: actor.id };
  await tx.oneTimeCode.create({ data: { id, hash, expiresAt, ...authority, ...terms } });
  const event = typed?.event ?? { type: "code.issued", facts: { code: id, ...facts } };
  await recordEvent(tx, { ...event, actor, content: login ? { login } : undefined });
  return { code, expiresAt: expiresAt.toISOString() };
}

/** A code that a split made. The hash covers this prefix, so it cannot be taken off. */
export const PART_PREFIX = "csc_part_";

/** Codes in place of one that was just spent. They end when it would have, and with its maker's authority. */
export async function issueParts(tx: Tx, actor: Actor, whole: OneTimeCode, count: number): Promise<string[]> {
  const { purpose, allowsObserve, issuerId, expiresAt } = whole;
  const codes: string[] = [];
  while (codes.length < count) {
    const [id, { secret, hash }] = [newId(), newSecret(PART_PREFIX, 18)];
    await tx.oneTimeCode.create({ data: { id, hash, purpose, allowsObserve, issuerId, expiresAt } });
    const facts = { code: id, purpose, allowsObserve, partOf: whole.id };
    await recordEvent(tx, { type: "code.issued", actor, facts });
    codes.push(secret);
  }
  return codes;
}

/** Looks without spending: chat apps fetch a link before its owner opens it. A code for another purpose is not found. */
export async function findLiveCode(
  purposes: CodePurpose[],
  secret: string,
  tx: Tx = db(),
): Promise<LiveCode | undefined> {
  const live = { purpose: { in: purposes }, spentAt: null, expiresAt: { gt: await databaseNow(tx) } };
  const where = { hash: secretHash(secret), ...live };
  const code = await tx.oneTimeCode.findUnique({ where, include: { person: true } });
  if (!code || code.person?.active === false) return undefined;
  return code.epoch === null || code.epoch === code.person?.sessionEpoch ? code : undefined;
}

export async function spendCode(
  tx: Tx,
  purposes: CodePurpose[],
  secret: string,
): Promise<LiveCode | undefined> {
  const code = await findLiveCode(purposes, secret, tx);
  return code && (await withdrawCodes(tx, { id: code.id })) > 0 ? code : undefined;
}

/** Gives how many were unspent until now. Of two callers who race, only one counts a code. */
export async function withdrawCodes(tx: Tx, where: Prisma.OneTimeCodeWhereInput): Promise<number> {
  const data = { spentAt: await databaseNow(tx) };
  return (await tx.oneTimeCode.updateMany({ where: { ...where, spentAt: null }, data })).count;
}
