import type { WireAction } from "@/lib/core/api/actions";
import type { Actor } from "@/lib/services/auth/actor";
import { mayLift, stopsRepeats } from "../gate/lift-rejection";
import { nonceFor, type Nonce } from "../gate/nonces";
import type { Shown } from "../gate/shown";
import { toWire, type NamedAction } from "../gate/wire";

/** An action as one person sees it, with what they may do about it. */
export interface ActionCard
  extends
    WireAction,
    Partial<Nonce>,
    Pick<Shown, "cwd" | "backend" | "context" | "page" | "agentClaim" | "irreversible"> {
  rule: string;
  policyVersion: number;
  /** Equal for identical calls by one agent. */
  sameAs: string;
  hasMaskedText: boolean;
  repeats: number;
  rejectionId: string | null;
  stopsRepeatsUntil: string | null;
  mayLift: boolean;
  /** The text was left out of a list, so the action has to be opened before it can be approved. */
  tooLongForList?: boolean;
}

export function toCard(actor: Actor, action: NamedAction, shown: Shown, now: Date): ActionCard {
  const { cwd, backend, context, page, agentClaim, irreversible } = shown;
  return {
    ...toWire(action, shown),
    ...nonceFor(actor, action, now),
    cwd,
    backend,
    context,
    page,
    agentClaim,
    irreversible,
    rule: action.rule,
    policyVersion: action.policyVersion,
    sameAs: action.digest.slice(0, 16),
    hasMaskedText: action.sealedArgs !== null,
    repeats: action.repeats,
    rejectionId: action.rejectionId,
    stopsRepeatsUntil: stopsRepeats(action, now) ? action.dueAt!.toISOString() : null,
    mayLift: mayLift(actor, action),
  };
}
