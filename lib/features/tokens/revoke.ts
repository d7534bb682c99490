import { recordEvent } from "@/lib/services/audit/record";
import { requireAgent, type Actor } from "@/lib/services/auth/actor";
import { requireOnRecord } from "@/lib/services/auth/refusals";
import { databaseNow, transaction, type Tx } from "@/lib/services/db/client";
import { findById } from "@/lib/services/db/ids";
import { cancelOpenCalls } from "../gate/cancel";

export async function revokeToken(actor: Actor, id: string): Promise<void> {
  await requireOnRecord(actor, "manage", "token.revoke_refused");
  await revoke(actor, id);
}

/** How an adapter or a companion that is being removed gives up its token. */
export async function revokeOwnToken(actor: Actor): Promise<void> {
  if (actor.kind !== "host") requireAgent(actor);
  await revoke(actor, actor.tokenId);
}

function revoke(actor: Actor, id: string): Promise<void> {
  return transaction(async (tx) => {
    const token = await findById("token", id, (where) => tx.token.findUnique({ where }));
    if (!(await endToken(tx, id))) return;
    await recordEvent(tx, { type: "token.revoked", actor, facts: { token: id } });
    if (token.agentId) await cancelIfLast(tx, actor, token.agentId);
  });
}

/** With no token left, nobody could claim an approval. A staged write stays, because its host applies it. */
async function cancelIfLast(tx: Tx, actor: Actor, agentId: string): Promise<void> {
  // As a freeze does, this waits for a hold that is being written. It also waits for another revocation.
  await tx.$executeRaw`SELECT FROM "Agent" WHERE id = ${agentId}::uuid FOR NO KEY UPDATE`;
  if ((await tx.token.count({ where: { agentId, revokedAt: null } })) > 0) return;
  await cancelOpenCalls(tx, actor, "The agent's last token was revoked, so nothing ran.", agentId);
}

/** Whether it was live until now. The caller has checked the authority, and records the event. */
export async function endToken(tx: Tx, id: string): Promise<boolean> {
  const { count } = await tx.token.updateMany({
    where: { id, revokedAt: null },
    data: { revokedAt: await databaseNow(tx) },
  });
  return count > 0;
}
