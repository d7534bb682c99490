import { Refusal } from "@/lib/core/refusal";
import { recordEvent } from "../audit/record";
import { db } from "../db/client";
import { may, type PersonActor } from "./actor";
import { countAttempt } from "./throttle";

export const ACCESS_UNCONFIRMED =
  "This console was restored from a backup. It stays frozen, and open only to admins, until one confirms who has access: in Settings, with “countersign access list”, or with GET /api/v1/access.";

/** A backup brings back whoever was removed after it, so after a restore only admins are let in. */
export async function waitsForAdmin(person: PersonActor): Promise<boolean> {
  if (may(person, "manage")) return false;
  return (await db().instance.count({ where: { restoredFrom: { not: null } } })) > 0;
}

/** On the record, so that the admin can see whose token is being tried. */
export async function refuseRestoredToken(actor: PersonActor): Promise<never> {
  if ((await countAttempt("refusal", `restored ${actor.tokenId}`)) !== "throttled")
    await recordEvent(db(), { type: "backup.token_refused", actor, facts: { token: actor.tokenId } });
  throw new Refusal("forbidden", ACCESS_UNCONFIRMED);
}
