import { db, type Tx } from "../db/client";
import { keyedHash } from "../keys";

export const THROTTLE_MINUTES = 15;
const ATTEMPTS_PER_LOGIN = 8;
const ATTEMPTS_PER_ADDRESS = 60;
const PAIRINGS_PER_ADDRESS = 10;
const RECORDED_REFUSALS = 5;

// Hashed, because people type passwords into the wrong field.
const loginKey = (login: string): string => keyedHash("check", `login ${login}`);
const addressKey = (address: string): string => keyedHash("check", `address ${address}`);
const pairingKey = (address: string): string => keyedHash("check", `pairing ${address}`);

type Standing = "allowed" | "just_throttled" | "throttled";

function standing(over: number): Standing {
  return over <= 0 ? "allowed" : over === 1 ? "just_throttled" : "throttled";
}

async function count(key: string): Promise<number> {
  const [{ attempts }] = await db().$queryRaw<[{ attempts: number }]>`
    INSERT INTO "SignInThrottle" AS t (key, attempts, "windowEnd")
    VALUES (${key}, 1, now() + make_interval(mins => ${THROTTLE_MINUTES}::int))
    ON CONFLICT (key) DO UPDATE SET
      attempts = CASE WHEN t."windowEnd" > now() THEN t.attempts + 1 ELSE 1 END,
      "windowEnd" = CASE WHEN t."windowEnd" > now() THEN t."windowEnd" ELSE excluded."windowEnd" END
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
  await tx.$executeRaw`DELETE FROM "SignInThrottle" WHERE key = ${loginKey(login)} OR "windowEnd" < now()`;
  if (address !== undefined) await refund(tx, addressKey(address));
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

async function refund(tx: Tx, key: string): Promise<void> {
  await tx.signInThrottle.updateMany({ where: { key }, data: { attempts: { decrement: 1 } } });
}
