import { db, type Tx } from "../db/client";
import { keyedHash } from "../keys";

export const THROTTLE_MINUTES = 15;
const ATTEMPTS_PER_LOGIN = 8;
const ATTEMPTS_PER_ADDRESS = 60;
const ATTEMPTS_PER_GROUP = 3 * ATTEMPTS_PER_LOGIN;
const PAIRINGS_PER_ADDRESS = 10;
const RECORDED_REFUSALS = 5;
const CHANGED_REPORTS = 100;
/** Two webhooks for each call at the default rate, and some to spare. */
const EVENT_REPORTS = 20_000;

// Hashed, because people type passwords into the wrong field.
const loginKey = (login: string): string => keyedHash("check", `login ${login}`);
const addressKey = (address: string): string => keyedHash("check", `address ${address}`);
const pairingKey = (address: string): string => keyedHash("check", `pairing ${address}`);
const ownKey = (name: string): string => keyedHash("check", `own ${name}`);
const linkingKey = (sender: string): string => keyedHash("check", `linking ${sender}`);

/** Attempts that no stranger can use up: those of one known browser or session. */
export interface OwnAllowance {
  holder: string;
  /** Holders share a larger limit, so that having many of them gives no guesser unlimited attempts. */
  group: string;
}

type Standing = "allowed" | "just_throttled" | "throttled";

function standing(over: number): Standing {
  return over <= 0 ? "allowed" : over === 1 ? "just_throttled" : "throttled";
}

/**
 * A window that ends too far ahead was opened before the clock was set back, and is over too. The minute's slack is
 * for one that a parallel attempt opened just after this statement began.
 */
async function count(key: string, tx: Tx = db()): Promise<number> {
  const [{ attempts }] = await tx.$queryRaw<[{ attempts: number }]>`
    INSERT INTO "SignInThrottle" AS t (key, attempts, "windowEnd")
    VALUES (${key}, 1, now() + make_interval(mins => ${THROTTLE_MINUTES}::int))
    ON CONFLICT (key) DO UPDATE SET (attempts, "windowEnd") = (
      SELECT CASE WHEN open THEN t.attempts + 1 ELSE 1 END, CASE WHEN open THEN t."windowEnd" ELSE excluded."windowEnd" END
      FROM (SELECT t."windowEnd" > now() AND t."windowEnd" < excluded."windowEnd" + interval '1 minute' AS open) AS state)
    RETURNING attempts`;
  return attempts;
}

/** Counts before the password is checked, so that parallel guesses on several replicas cannot outrun it. */
export async function countAttempt(login: string, address: string): Promise<Standing> {
  let over = (await count(addressKey(address))) - ATTEMPTS_PER_ADDRESS;
  if (over <= 0) over = (await count(loginKey(login))) - ATTEMPTS_PER_LOGIN;
  return standing(over);
}

/** After the right password or a new one. An office behind one address is charged only for its failures. */
export async function forgetAttempts(tx: Tx, login: string, address?: string): Promise<void> {
  await forget(tx, loginKey(login));
  if (address !== undefined) await refund(tx, addressKey(address));
}

export async function countOwnAttempt({ holder, group }: OwnAllowance): Promise<Standing> {
  let over = (await count(ownKey(holder))) - ATTEMPTS_PER_LOGIN;
  if (over <= 0) over = (await count(ownKey(group))) - ATTEMPTS_PER_GROUP;
  return standing(over);
}

/** After the right password. The login's own count stays, or each sign-in would give a guesser more attempts. */
export async function forgetOwnAttempts(tx: Tx, { holder, group }: OwnAllowance): Promise<void> {
  await forget(tx, ownKey(holder));
  await refund(tx, ownKey(group));
}

/** Of the codes that link a chat account, by the account that sends them. */
export async function countLinking(sender: string): Promise<Standing> {
  return standing((await count(linkingKey(sender))) - ATTEMPTS_PER_LOGIN);
}

export function forgetLinking(tx: Tx, sender: string): Promise<void> {
  return forget(tx, linkingKey(sender));
}

export async function countPairing(address: string): Promise<Standing> {
  return standing((await count(pairingKey(address))) - PAIRINGS_PER_ADDRESS);
}

/** After the right code, so that only wrong ones count. */
export function refundPairing(tx: Tx, address: string): Promise<void> {
  return refund(tx, pairingKey(address));
}

/** Of one kind of request by one caller, so that repeating it cannot fill the log. */
export async function countRefusal(attempt: string): Promise<Standing> {
  return standing((await count(keyedHash("check", `refusal ${attempt}`))) - RECORDED_REFUSALS);
}

export async function countEventReport(agentId: string): Promise<Standing> {
  return standing((await count(keyedHash("check", `events ${agentId}`))) - EVENT_REPORTS);
}

/** Of the reports in which an agent says something new about itself, since each is kept for ever. */
export async function countChangedReport(tx: Tx, agentId: string): Promise<Standing> {
  return standing((await count(keyedHash("check", `report ${agentId}`), tx)) - CHANGED_REPORTS);
}

async function forget(tx: Tx, key: string): Promise<void> {
  await tx.$executeRaw`DELETE FROM "SignInThrottle" WHERE key = ${key} OR "windowEnd" < now()`;
}

async function refund(tx: Tx, key: string): Promise<void> {
  await tx.signInThrottle.updateMany({ where: { key }, data: { attempts: { decrement: 1 } } });
}
