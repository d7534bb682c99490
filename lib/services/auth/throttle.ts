import { db, type Tx } from "../db/client";
import { keyedHash } from "../keys";

export const THROTTLE_MINUTES = 15;

/** How many attempts of each kind one name gets in that time. */
const LIMITS = {
  login: 8,
  address: 60,
  /** The holder and the group of an `OwnAllowance`. */
  own: 8,
  group: 24,
  /** Codes that pair an app, by address. */
  pairing: 10,
  /** Codes that link a chat account, by the account that sends them. */
  linking: 8,
  /** One kind of refused request by one caller, so that repeating it cannot fill the log. */
  refusal: 5,
  /** Reports in which an agent says something new about itself, since each is kept for ever. */
  report: 100,
  /** Two webhooks for each call at the default rate, and some to spare. */
  events: 20_000,
};

type Kind = keyof typeof LIMITS;

// Hashed, because people type passwords into the wrong field.
const keyOf = (kind: Kind, name: string): string => keyedHash("check", `${kind} ${name}`);

/** Attempts that no stranger can use up: those of one known browser or session. */
export interface OwnAllowance {
  holder: string;
  /** Holders share a larger limit, so that having many of them gives no guesser unlimited attempts. */
  group: string;
}

type Standing = "allowed" | "just_throttled" | "throttled";

/**
 * A window that ends too far ahead was opened before the clock was set back, and is over too. The minute's slack is
 * for one that a parallel attempt opened just after this statement began.
 */
export async function countAttempt(kind: Kind, name: string, tx: Tx = db()): Promise<Standing> {
  const [{ attempts }] = await tx.$queryRaw<[{ attempts: number }]>`
    INSERT INTO "SignInThrottle" AS t (key, attempts, "windowEnd")
    VALUES (${keyOf(kind, name)}, 1, now() + make_interval(mins => ${THROTTLE_MINUTES}::int))
    ON CONFLICT (key) DO UPDATE SET (attempts, "windowEnd") = (
      SELECT CASE WHEN open THEN t.attempts + 1 ELSE 1 END, CASE WHEN open THEN t."windowEnd" ELSE excluded."windowEnd" END
      FROM (SELECT t."windowEnd" > now() AND t."windowEnd" < excluded."windowEnd" + interval '1 minute' AS open) AS state)
    RETURNING attempts`;
  const over = attempts - LIMITS[kind];
  return over <= 0 ? "allowed" : over === 1 ? "just_throttled" : "throttled";
}

export async function forgetAttempts(tx: Tx, kind: Kind, name: string): Promise<void> {
  await tx.$executeRaw`DELETE FROM "SignInThrottle" WHERE key = ${keyOf(kind, name)} OR "windowEnd" < now()`;
}

/** After an attempt that was right, so that only wrong ones count. */
export async function refundAttempt(tx: Tx, kind: Kind, name: string): Promise<void> {
  const where = { key: keyOf(kind, name) };
  await tx.signInThrottle.updateMany({ where, data: { attempts: { decrement: 1 } } });
}

/** Counts before the password is checked, so that parallel guesses on several replicas cannot outrun it. */
export async function countSignIn(login: string, address: string): Promise<Standing> {
  const standing = await countAttempt("address", address);
  return standing === "allowed" ? countAttempt("login", login) : standing;
}

/** After the right password. An office behind one address is charged only for its failures. */
export async function forgetSignIns(tx: Tx, login: string, address: string): Promise<void> {
  await forgetAttempts(tx, "login", login);
  await refundAttempt(tx, "address", address);
}

export async function countOwnAttempt({ holder, group }: OwnAllowance): Promise<Standing> {
  const standing = await countAttempt("own", holder);
  return standing === "allowed" ? countAttempt("group", group) : standing;
}

/** After the right password. The login's own count stays, or each sign-in would give a guesser more attempts. */
export async function forgetOwnAttempts(tx: Tx, { holder, group }: OwnAllowance): Promise<void> {
  await forgetAttempts(tx, "own", holder);
  await refundAttempt(tx, "group", group);
}
