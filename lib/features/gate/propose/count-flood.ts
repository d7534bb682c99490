import { wireAction } from "@/lib/actions/wire";
import type { WireAction } from "@/lib/core/api/actions";
import type { Ruling } from "@/lib/core/gate/order";
import { recordEvent } from "@/lib/services/audit/record";
import type { AgentActor } from "@/lib/services/auth/actor";
import { db, transaction } from "@/lib/services/db/client";

/**
 * An agent in a loop could fill the disk with blocked calls. Far over its rate they are counted on the last one
 * that was recorded, which is also the answer.
 */
export async function countFlood(agent: AgentActor, ruling: Ruling): Promise<WireAction | undefined> {
  const last = await db().action.findFirst({
    where: { agentId: agent.id, verdict: "block" },
    orderBy: { createdAt: "desc" },
    select: { id: true },
  });
  if (!last) return undefined;
  const message = `${agent.name} is far over its rate limit, and may be in a loop. Its blocked calls are only counted.`;
  const alert = { key: `flood ${agent.id}`, message };
  await transaction((tx) =>
    recordEvent(tx, { type: "action.calls_not_recorded", actor: agent, actionId: last.id, alert }),
  );
  const reason = `${ruling.reason} It was only counted, on the last call that was recorded.`;
  return { ...(await wireAction(last.id)), reason, retryAfter: ruling.retryAfter };
}
