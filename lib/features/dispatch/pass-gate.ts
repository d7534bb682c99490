import { randomUUID } from "node:crypto";
import { wireAction } from "@/lib/actions/wire";
import type { WireAction } from "@/lib/core/api/actions";
import { TIMES } from "@/lib/core/limits";
import { isRefusal } from "@/lib/core/refusal";
import type { Call } from "@/lib/core/risk/types";
import { db } from "@/lib/services/db/client";
import { stopping } from "@/lib/services/stopping";
import { cancelAction } from "../gate/cancel";
import { claimAction } from "../gate/claim";
import { proposeObserved } from "../gate/propose/with-telemetry";
import { readAction } from "../gate/read";
import { type Caller, hasGivenUp, keyOf, type McpRequest, noteCancellation } from "./caller";

/** A conflict means that something else got there first, and the action then says what. */
function orAsItIs(id: string, step: Promise<WireAction>): Promise<WireAction> {
  return step.catch((error: unknown) =>
    isRefusal(error) && error.code === "conflict" ? wireAction(id) : Promise.reject(error),
  );
}

/** Proposes, waits and claims, as an adapter does. The call may be sent only if the action comes back `released`. */
export async function passGate(caller: Caller, call: Call, holdSeconds: number): Promise<WireAction> {
  const { agent, session, gone } = caller;
  let action = await proposeObserved(agent, { ...call, session, holdSeconds }, keyOf(caller) + randomUUID());
  const { id } = action;
  if (action.state === "held") caller.report("Waiting for a person to approve the call in Countersign.");
  while (action.state === "held" || action.state === "approved") {
    if (stopping().signal.aborted || (await hasGivenUp(caller))) return orAsItIs(id, cancelAction(agent, id));
    if (action.state === "approved") return orAsItIs(id, claimAction(agent, id, call));
    action = await readAction(agent, id, { seconds: TIMES.longPoll, signal: gone });
  }
  return action;
}

/** A client's cancellation is a request of its own, which may reach another replica than the call did. */
export async function withdrawRequest(request: McpRequest): Promise<void> {
  const { agent } = request;
  // The note comes first: a call that is proposed too late to be found below then sees it.
  await noteCancellation(request);
  const waiting = await db().action.findMany({
    where: {
      agentId: agent.id,
      state: { in: ["held", "approved"] },
      idempotencyKey: { startsWith: keyOf(request) },
    },
    select: { id: true },
  });
  for (const { id } of waiting) await orAsItIs(id, cancelAction(agent, id));
}
