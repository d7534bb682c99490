import { callDigest } from "@/lib/actions/digests";
import { proposalSchema, type WireAction } from "@/lib/core/api/actions";
import { isRefusal } from "@/lib/core/refusal";
import type { Actor } from "@/lib/services/auth/actor";
import { tellObservers, type Proposed } from "@/lib/services/telemetry/observers";
import { proposeAction } from ".";

/** `proposeAction`, told to the log, the metrics and the spans. */
export async function proposeObserved(
  agent: Actor,
  input: unknown,
  idempotencyKey: string | null = null,
  traceparent: string | null = null,
): Promise<WireAction> {
  const began = performance.now();
  const action = await proposeAction(agent, input, idempotencyKey).catch((error: unknown) => {
    tellObservers((observer) => observer.proposalRefused?.(isRefusal(error) ? error.code : "unavailable"));
    throw error;
  });
  const agentId = agent.id!;
  const event: Proposed = {
    action,
    agentId,
    seconds: (performance.now() - began) / 1000,
    traceparent,
    identify() {
      const proposal = proposalSchema.parse(input);
      return { digest: callDigest(agentId, proposal), callId: proposal.callId };
    },
  };
  tellObservers((observer) => observer.proposed?.(event));
  return action;
}
