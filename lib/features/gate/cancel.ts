import { lockAction, move, withOwnAction } from "@/lib/actions/transition";
import { wireAction } from "@/lib/actions/wire";
import type { WireAction } from "@/lib/core/api/actions";
import { nextState } from "@/lib/core/gate/lifecycle";
import { Refusal } from "@/lib/core/refusal";
import { requireAgent, type Actor } from "@/lib/services/auth/actor";
import type { Tx } from "@/lib/services/db/client";

export const STOPPED_WAITING = "The agent stopped waiting, so nothing ran.";

export async function cancelAction(agent: Actor, id: string): Promise<WireAction> {
  requireAgent(agent);
  await withOwnAction(agent, id, async (locked) => {
    const { state } = locked.action;
    if (state === "cancelled") return;
    if (!nextState(state, "cancelled")) {
      return new Refusal("conflict", `This action is ${state}, so there is nothing to withdraw.`, { state });
    }
    await move(locked, "cancelled", { actor: agent, reason: STOPPED_WAITING });
  });
  return wireAction(id);
}

/** Cancels every tool call that is held, or approved and not yet claimed: one agent's, or everyone's. */
export async function cancelOpenCalls(tx: Tx, actor: Actor, reason: string, agentId?: string): Promise<void> {
  const open = await tx.action.findMany({
    where: { kind: "tool_call", agentId, state: { in: ["held", "approved"] } },
    select: { id: true },
    orderBy: { id: "asc" },
  });
  for (const { id } of open) {
    const locked = await lockAction(tx, id);
    if (locked && nextState(locked.action.state, "cancelled"))
      await move(locked, "cancelled", { actor, reason });
  }
}
