import { hash, randomUUID } from "node:crypto";
import { wireAction } from "@/lib/actions/wire";
import type { WireAction } from "@/lib/core/api/actions";
import { TIMES } from "@/lib/core/limits";
import { isRefusal } from "@/lib/core/refusal";
import type { Call } from "@/lib/core/risk/types";
import type { AgentActor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { stopping } from "@/lib/services/stopping";
import { cancelAction } from "../gate/cancel";
import { claimAction } from "../gate/claim";
import { proposeObserved } from "../gate/propose/with-telemetry";
import { readAction } from "../gate/read";
import { DISPATCH_KEY } from "./key";

/** One request of one MCP client. */
export interface Caller {
  agent: AgentActor;
  session?: string;
  requestId: string | number;
  /** Aborted when the client has gone. */
  gone: AbortSignal;
}

type RequestName = Pick<Caller, "session" | "requestId">;

function keyOf({ session, requestId }: RequestName): string {
  return `${DISPATCH_KEY}${session} ${hash("sha1", JSON.stringify(requestId))} `;
}

/** A conflict means that something else got there first, and the action then says what. */
function orAsItIs(id: string, step: Promise<WireAction>): Promise<WireAction> {
  return step.catch((error: unknown) =>
    isRefusal(error) && error.code === "conflict" ? wireAction(id) : Promise.reject(error),
  );
}

/** Proposes, waits and claims, as an adapter does. The call may be sent only if the action comes back `released`. */
export async function passGate(caller: Caller, call: Call, holdSeconds: number): Promise<WireAction> {
  const { agent, session, gone } = caller;
  const isAwaited = (): boolean => !gone.aborted && !stopping().signal.aborted;
  let action = await proposeObserved(agent, { ...call, session, holdSeconds }, keyOf(caller) + randomUUID());
  const { id } = action;
  while (action.state === "held" && isAwaited())
    action = await readAction(agent, id, { seconds: TIMES.longPoll, signal: gone });
  if (action.state !== "held" && action.state !== "approved") return action;
  return orAsItIs(id, isAwaited() ? claimAction(agent, id, call) : cancelAction(agent, id));
}

/** A client's cancellation is a request of its own, which may reach another replica than the call did. */
export async function withdrawRequest(agent: AgentActor, request: RequestName): Promise<void> {
  if (!request.session) return;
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
