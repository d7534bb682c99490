import { recordEvent } from "@/lib/services/audit/record";
import { lacking, may, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, transaction } from "@/lib/services/db/client";
import type { Grant } from "@/lib/services/db/generated/client";
import { findById } from "@/lib/services/db/ids";

/** A security lead may end any grant; an approver, one that they made. */
export function mayRevoke(actor: Actor, { createdById }: Grant): boolean {
  return may(actor, "secure") || (may(actor, "decide") && createdById === actor.id);
}

export async function revokeGrant(actor: Actor, id: string): Promise<void> {
  if (!may(actor, "secure") && !may(actor, "decide")) throw lacking("secure");
  await transaction(async (tx) => {
    const grant = await findById("grant", id, (where) => tx.grant.findUnique({ where }));
    if (!mayRevoke(actor, grant)) throw lacking("secure");
    const { count } = await tx.grant.updateMany({
      where: { id, revokedAt: null },
      data: { revokedAt: await databaseNow(tx), revokedBy: actor.name },
    });
    if (count > 0) await recordEvent(tx, { type: "grant.revoked", actor, facts: { grant: id } });
  });
}
