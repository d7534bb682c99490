import type { WireAction, WireApproval } from "@/lib/core/api/actions";
import type { Reach } from "@/lib/core/channels/reach";
import { KIND_LIMITS, kindInWords } from "@/lib/core/grants/scope";
import { pick } from "@/lib/core/pick";
import { may, type Actor } from "@/lib/services/auth/actor";
import { mayLift, stopsRepeats } from "./lift-rejection";
import { nonceFor, type Nonce } from "./nonces";
import { whyNotTheirs } from "./routing";
import { optionsOf, type Shown } from "./shown";
import { reversibleUndo, undoPlanOf } from "./undo-plan";
import { toWire, type NamedAction } from "./wire";

/** An action as one person sees it, with what they may do about it. */
export interface ActionCard
  extends
    WireAction,
    Partial<Nonce>,
    Pick<WireApproval, "sameKind">,
    Pick<Shown, "cwd" | "backend" | "context" | "page" | "agentClaim" | "fields" | "memory"> {
  /** Arguments that `display` leaves out because it is the command or the script alone. */
  options: string[];
  rule: string;
  policyVersion: number;
  /** Equal for identical calls by one agent. */
  sameAs: string;
  hasMaskedText: boolean;
  repeats: number;
  rejectionId: string | null;
  stopsRepeatsUntil: string | null;
  mayLift: boolean;
  /** Whose it is to decide, if the policy says. */
  routedTo: string | null;
  reach?: Reach[];
  /** While the window is open: what an undo would do. */
  restores?: string;
  /** The undo that can be taken back, and until when. */
  redo?: { undoId: string; until: string };
  /** The text was left out of a list, so the action has to be opened before it can be approved. */
  tooLongForList?: boolean;
}

export function shortDigest({ digest }: { digest: string }): string {
  return digest.slice(0, 16);
}

/** Only for someone who may both decide this call and make grants. */
export function sameKindOffer(
  actor: Actor,
  action: NamedAction,
  { sameKind }: Shown,
): WireApproval["sameKind"] {
  if (!sameKind || !may(actor, "secure") || whyNotTheirs(actor, action)) return undefined;
  return { kind: sameKind.kind, covers: kindInWords(sameKind), leavesOut: KIND_LIMITS[sameKind.kind] };
}

export function toCard(actor: Actor, action: NamedAction, shown: Shown, now: Date): ActionCard {
  return {
    ...toWire(action, shown),
    ...nonceFor(actor, action, now),
    ...pick(shown, "cwd", "backend", "context", "page", "agentClaim", "fields", "memory"),
    restores: action.undoUntil ? undoPlanOf(action).kept?.restores : undefined,
    redo: reversibleUndo(action),
    options: optionsOf(action.tool, shown),
    sameKind: sameKindOffer(actor, action, shown),
    rule: action.rule,
    policyVersion: action.policyVersion,
    sameAs: shortDigest(action),
    hasMaskedText: action.state === "held" && action.sealedArgs !== null,
    routedTo: action.routedTo,
    repeats: action.repeats,
    rejectionId: action.rejectionId,
    stopsRepeatsUntil: stopsRepeats(action, now) ? action.dueAt!.toISOString() : null,
    mayLift: mayLift(actor, action.decisions),
  };
}
