import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from "node:crypto";
import { config } from "./config";

type Purpose = "check" | "session" | "token" | "nonce" | "digest" | "seal" | "log" | "webhook" | "push";

const IV_BYTES = 12;
const TAG_BYTES = 16;
const derived = new Map<string, Buffer>();

/** Each purpose has its own key, so that a value made for one is worthless for another. */
export function key(purpose: Purpose): Buffer {
  const name = `${purpose}:${config.secret}`;
  let found = derived.get(name);
  if (!found) {
    found = Buffer.from(hkdfSync("sha256", config.secret, "countersign", `v1 ${purpose}`, 32));
    derived.set(name, found);
  }
  return found;
}

export function keyedHash(purpose: Purpose, text: string): string {
  return createHmac("sha256", key(purpose)).update(text).digest("base64url");
}

/** Encrypts a raw value, bound to its owner's id so that it cannot be moved to another row. */
export function seal(value: string | Uint8Array, ownerId: string): Buffer<ArrayBuffer> {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv("aes-256-gcm", key("seal"), iv).setAAD(Buffer.from(ownerId));
  const body = Buffer.concat([cipher.update(value), cipher.final()]);
  return Buffer.concat([iv, cipher.getAuthTag(), body]);
}

export function unseal(sealed: Uint8Array, ownerId: string): Buffer {
  const decipher = createDecipheriv("aes-256-gcm", key("seal"), sealed.subarray(0, IV_BYTES));
  decipher.setAAD(Buffer.from(ownerId)).setAuthTag(sealed.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
  return Buffer.concat([decipher.update(sealed.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]);
}

export function sealJson(value: unknown, ownerId: string): Buffer<ArrayBuffer> {
  return seal(JSON.stringify(value), ownerId);
}

export function unsealJson<Value>(sealed: Uint8Array, ownerId: string): Value {
  return JSON.parse(unseal(sealed, ownerId).toString()) as Value;
}
