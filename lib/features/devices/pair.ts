import { pairRequestSchema, type Pairing } from "@/lib/core/api/devices";
import { can } from "@/lib/core/people/roles";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { personActor, STRANGER } from "@/lib/services/auth/actor";
import { countPairing, refundPairing, THROTTLE_MINUTES } from "@/lib/services/auth/throttle";
import { newSecret, TOKEN_PREFIX } from "@/lib/services/auth/tokens";
import { transaction, type Tx } from "@/lib/services/db/client";
import type { Person } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import { pairingHash } from "./code";

/** A mistake in the name leaves the code usable. */
export async function pairDevice(input: unknown, address: string): Promise<Pairing> {
  const request = parseOrRefuse(pairRequestSchema, input);
  await refuseGuessing(address);
  return transaction(async (tx) => {
    const owner = await spend(tx, request.code);
    if (!owner)
      return new Refusal(
        "unauthenticated",
        "This code is wrong, used or expired. Make a new one in Settings.",
      );
    const { secret, hash } = newSecret(TOKEN_PREFIX.person);
    const [id, name] = [newId(), inertLine(request.name)];
    await tx.token.create({
      data: {
        id,
        hash,
        hint: secret.slice(-4),
        personId: owner.id,
        deviceName: name,
        deviceEpoch: owner.sessionEpoch,
      },
    });
    await refundPairing(tx, address);
    await recordEvent(tx, {
      type: "device.paired",
      actor: personActor(owner),
      facts: { token: id },
      content: { name },
    });
    return { id, token: secret, owner: owner.name };
  });
}

async function refuseGuessing(address: string): Promise<void> {
  const standing = await countPairing(address);
  if (standing === "allowed") return;
  if (standing === "just_throttled")
    await transaction((tx) =>
      recordEvent(tx, { type: "device.pairing_throttled", actor: STRANGER, facts: {} }),
    );
  throw new Refusal("throttled", `Too many wrong codes. Try again in ${THROTTLE_MINUTES} minutes.`);
}

/** Gives the code's maker, if they could still make it. */
async function spend(tx: Tx, code: string): Promise<Person | undefined> {
  const [owner] = await tx.$queryRaw<Person[]>`
    DELETE FROM "PairingCode" c USING "Person" p
    WHERE c.hash = ${pairingHash(code)} AND c."expiresAt" > now()
      AND p.id = c."personId" AND p.active AND p."sessionEpoch" = c.epoch
    RETURNING p.*`;
  return owner && can(owner.role, "decide") ? owner : undefined;
}
