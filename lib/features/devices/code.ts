import { randomInt } from "node:crypto";
import type { PairingCode } from "@/lib/core/api/devices";
import { Refusal } from "@/lib/core/refusal";
import { requireDecider, type Actor } from "@/lib/services/auth/actor";
import { issueCode } from "@/lib/services/auth/codes";
import { isDevice } from "@/lib/services/auth/tokens";
import { transaction } from "@/lib/services/db/client";

/** Crockford's base 32. Ten characters are 50 bits, out of reach even for a guesser with many addresses. */
const ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const GROUP_LENGTH = 5;

function randomGroup(): string {
  return Array.from({ length: GROUP_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
}

/** Forgives what a phone's keyboard and a reader's eye do to a code. */
export function pairingSecret(typed: string): string {
  const plain = typed
    .normalize("NFKC")
    .toUpperCase()
    .replace(/[\s\p{Pd}\p{Cf}]/gu, "");
  return `pairing ${plain.replaceAll("O", "0").replace(/[IL]/g, "1")}`;
}

export async function issuePairingCode(actor: Actor): Promise<PairingCode> {
  requireDecider(actor);
  if (isDevice(actor))
    throw new Refusal("forbidden", "A paired device cannot pair another. Make the code in Settings.");
  const code = `${randomGroup()}-${randomGroup()}`;
  const event = { type: "device.code_issued", facts: { token: actor.tokenId } } as const;
  const typed = { code, secret: pairingSecret(code), event };
  return transaction((tx) => issueCode(tx, actor, { purpose: "pair", personId: actor.id }, typed));
}
