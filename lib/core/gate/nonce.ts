import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { TIMES } from "../limits";
import { secondsAfter } from "../time";

/** What a nonce is good for: one person deciding one action as it was shown. */
export interface NonceScope {
  actionId: string;
  digest: string;
  personId: string;
}

const SHAPE = /^([0-9a-z]{1,10})\.[\w-]{43}$/;
// No I, L, O or U, so that a fingerprint can be read aloud.
const FINGERPRINT_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

export function mintNonce(key: Buffer, scope: NonceScope, expiresAt: Date): string {
  const expiry = expiresAt.getTime().toString(36);
  const signed = [expiry, scope.actionId, scope.digest, scope.personId].join("\n");
  return `${expiry}.${createHmac("sha256", key).update(signed).digest("base64url")}`;
}

/** An old nonce reads as expired whichever action it was for, since either way it decides nothing. */
export function checkNonce(
  key: Buffer,
  scope: NonceScope,
  nonce: string,
  now: Date,
): "valid" | "expired" | "wrong" {
  const expiry = SHAPE.exec(nonce)?.[1];
  if (expiry === undefined) return "wrong";
  const expiresAt = new Date(parseInt(expiry, 36));
  if (expiresAt <= now) return "expired";
  const given = Buffer.from(nonce);
  const expected = Buffer.from(mintNonce(key, scope, expiresAt));
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) return "wrong";
  // Only a clock that was set back leaves a nonce longer to live than it was given.
  return expiresAt > secondsAfter(now, TIMES.nonce + TIMES.clockSlack) ? "expired" : "valid";
}

export function nonceFingerprint(nonce: string): string {
  const bytes = createHash("sha256").update(nonce).digest().subarray(0, 6);
  const letters = Array.from(bytes, (byte) => FINGERPRINT_ALPHABET[byte % 32]).join("");
  return `${letters.slice(0, 3)}-${letters.slice(3)}`;
}
