import { expect, it } from "vitest";
import { checkNonce, mintNonce, nonceFingerprint } from "./nonce";

const key = Buffer.alloc(32, 7);
const scope = { actionId: "a1", digest: "d1", personId: "p1" };
const now = new Date("2030-01-01T00:00:00Z");
const expiry = new Date("2030-01-01T00:05:00Z");
const nonce = mintNonce(key, scope, expiry);

it("fits a chat button, and is valid until its expiry", () => {
  expect(nonce.length).toBeLessThanOrEqual(60);
  expect(checkNonce(key, scope, nonce, now)).toBe("valid");
  expect(checkNonce(key, scope, nonce, expiry)).toBe("expired");
  expect(nonceFingerprint(nonce)).toMatch(/^[0-9A-Z]{3}-[0-9A-Z]{3}$/);
});

it.each(Object.keys(scope))("is worthless with another %s", (field) => {
  expect(checkNonce(key, { ...scope, [field]: "other" }, nonce, now)).toBe("wrong");
});

it("is worthless under another key, or with any character changed", () => {
  expect(checkNonce(Buffer.alloc(32, 8), scope, nonce, now)).toBe("wrong");
  for (let at = 0; at < nonce.length; at++) {
    const changed = nonce.slice(0, at) + (nonce[at] === "z" ? "y" : "z") + nonce.slice(at + 1);
    expect(checkNonce(key, scope, changed, now)).not.toBe("valid");
  }
});

it.each(["", ".", "é".repeat(52), `0${nonce}`, `${nonce}\n`])("refuses %j", (text) => {
  expect(checkNonce(key, scope, text, now)).toBe("wrong");
});
