import { pairRequestSchema, type Pairing } from "@/lib/core/api/devices";
import { can } from "@/lib/core/people/roles";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { personActor, STRANGER } from "@/lib/services/auth/actor";
import { spendCode } from "@/lib/services/auth/codes";
import { countAttempt, refundAttempt, THROTTLE_MINUTES } from "@/lib/services/auth/throttle";
import { storeToken } from "@/lib/services/auth/tokens";
import { db, transaction } from "@/lib/services/db/client";
import { pairingSecret } from "./code";

/** A mistake in the name leaves the code usable. */
export async function pairDevice(input: unknown, address: string): Promise<Pairing> {
  const request = parseOrRefuse(pairRequestSchema, input);
  await refuseGuessing(address);
  return transaction(async (tx) => {
    const owner = (await spendCode(tx, ["pair"], pairingSecret(request.code)))?.person;
    if (!owner || !can(owner.role, "decide"))
      return new Refusal(
        "unauthenticated",
        "This code is wrong, used or expired. Make a new one in Settings.",
      );
    const name = inertLine(request.name);
    const device = { deviceName: name, deviceEpoch: owner.sessionEpoch };
    const { id, token } = await storeToken(tx, "person", owner.id, device);
    await refundAttempt(tx, "pairing", address);
    await recordEvent(tx, {
      type: "device.paired",
      actor: personActor(owner),
      facts: { token: id },
      content: { name },
    });
    return { id, token, owner: owner.name };
  });
}

async function refuseGuessing(address: string): Promise<void> {
  const standing = await countAttempt("pairing", address);
  if (standing === "allowed") return;
  if (standing === "just_throttled")
    await recordEvent(db(), { type: "device.pairing_throttled", actor: STRANGER, facts: {} });
  throw new Refusal("throttled", `Too many wrong codes. Try again in ${THROTTLE_MINUTES} minutes.`);
}
