import { may, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";

export interface FirstStep {
  name: "connect" | "approve" | "notify";
  /** `unproved` is set up, but has not been seen to work. */
  state: "todo" | "unproved" | "done";
}

function stateOf(isSetUp: unknown, isProved: unknown): FirstStep["state"] {
  if (isProved) return "done";
  return isSetUp ? "unproved" : "todo";
}

/** The steps that this person can take on a new console, each with its evidence. Empty once all are done. */
export async function readFirstSteps(actor: Actor): Promise<FirstStep[]> {
  requireAbility(actor, "read");
  if (actor.kind !== "person" || !may(actor, "decide")) return [];
  const connected = { tokens: { some: { revokedAt: null } } };
  const [agents, approval, endpoints] = await Promise.all([
    db().agent.findMany({ where: connected, select: { id: true } }),
    db().decision.findFirst({ where: { personId: actor.id, approves: true }, select: { at: true } }),
    db().endpoint.findMany({
      where: { personId: actor.id, liveKey: { not: null } },
      select: { sentAt: true },
    }),
  ]);
  // The doctor's probe counts, since it came through the agent's adapter.
  const call = await db().action.findFirst({
    where: { agentId: { in: agents.map(({ id }) => id) }, kind: "tool_call" },
    select: { id: true },
  });

  const steps: FirstStep[] = [];
  // An approver has no agent to try a first action with.
  if (may(actor, "secure")) {
    steps.push({ name: "connect", state: stateOf(agents.length, call) });
    steps.push({ name: "approve", state: approval ? "done" : "todo" });
  }
  const wasNotified = endpoints.some(({ sentAt }) => sentAt !== null);
  steps.push({ name: "notify", state: stateOf(endpoints.length, wasNotified) });
  return steps.every(({ state }) => state === "done") ? [] : steps;
}
