import { type State, STATES } from "@/lib/core/gate/lifecycle";
import { DAY_SECONDS, secondsAfter } from "@/lib/core/time";
import { databaseNow, db } from "@/lib/services/db/client";

const OPEN_STATES: State[] = ["held", "approved", "released", "reversing"];

export interface LifecycleCounts {
  since: string;
  /** The states that are counted however old the action is. */
  open: State[];
  states: Record<State, number>;
}

/** Every action that is still open, and those proposed in the last day that have ended. */
export async function countLifecycle(agentId?: string): Promise<LifecycleCounts> {
  const since = secondsAfter(await databaseNow(), -DAY_SECONDS);
  const groups = await db().action.groupBy({
    by: "state",
    where: { agentId, OR: [{ state: { in: OPEN_STATES } }, { createdAt: { gte: since } }] },
    _count: true,
  });
  const counts = new Map(groups.map(({ state, _count }) => [state, _count]));
  const states = Object.fromEntries(STATES.map((state) => [state, counts.get(state) ?? 0]));
  return { since: since.toISOString(), open: OPEN_STATES, states: states as LifecycleCounts["states"] };
}
