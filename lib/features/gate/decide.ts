import { decisionsOn } from "@/lib/actions/decisions";
import { judgeNonce } from "@/lib/actions/nonces";
import { whyNotTheirs } from "@/lib/actions/routing";
import { lockAction, move, withAction, type Locked } from "@/lib/actions/transition";
import { earlierLabel } from "@/lib/actions/undo-label";
import { wireAction } from "@/lib/actions/wire";
import { decisionSchema, type WireAction } from "@/lib/core/api/actions";
import { nonceFingerprint } from "@/lib/core/gate/nonce";
import { isRefusal, parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import type { UndoExtent } from "@/lib/core/undo/types";
import { queueDecidedWrite } from "@/lib/profiles/decided-write";
import { recordEvent } from "@/lib/services/audit/record";
import { lacking, mayDecide, type Actor, type PersonActor } from "@/lib/services/auth/actor";
import { transaction } from "@/lib/services/db/client";
import { grantSameKind } from "../grants/same-kind";

const WRONG_NONCE = "This nonce is not yours, or not for this action.";
const VOID_NONCE =
  "The files changed after this nonce was read, or it is not yours. Nothing was decided: review the new diff.";

export async function decideAction(actor: Actor, id: string, input: unknown): Promise<WireAction> {
  await recordDecision(actor, id, input);
  return wireAction(id);
}

export async function recordDecision(actor: Actor, id: string, input: unknown): Promise<void> {
  if (!mayDecide(actor)) return refuseOutsider(actor, id);
  const { decision, nonce, reason: written, allowSameKind } = parseOrRefuse(decisionSchema, input);
  const words = inertLine(written) || undefined;

  await withAction(id, async (locked) => {
    const refusal =
      (await whyNot(actor, locked, nonce)) ??
      (allowSameKind ? await grantSameKind(actor, locked) : undefined);
    if (refusal) return recordRefusal(actor, locked, refusal);
    const shown =
      locked.action.kind === "staged_write" ? await queueDecidedWrite(locked, decision) : undefined;
    if (isRefusal(shown)) return recordRefusal(actor, locked, shown);
    const approves = decision === "approve";
    await locked.tx.decision.createMany({
      data: { actionId: id, personId: actor.id, approves, at: locked.now },
    });
    const undoAsShown = await keepLabelShown(actor, locked, nonce);
    const note = approves ? words : undefined;
    await move(locked, approves ? "approved" : "rejected", {
      actor,
      set: { deciderKind: "person" },
      facts: {
        digest: locked.action.digest,
        fingerprint: nonceFingerprint(nonce),
        undoAsShown,
        role: actor.role,
        token: actor.tokenId,
        channel: actor.channel,
      },
      reason: approves ? undefined : words,
      content: note || shown ? { note, ...shown } : undefined,
    });
  });
}

/** The label may have changed since this person read the call. The one that they saw is what the claim must keep. */
async function keepLabelShown(
  person: PersonActor,
  { tx, action, now }: Locked,
  nonce: string,
): Promise<UndoExtent | undefined> {
  const { label } = judgeNonce(person, action, nonce, now);
  if (label && label !== action.undoExtent) {
    const undoAsShown = { ...(await earlierLabel(tx, action, label)) };
    await tx.action.updateMany({ where: { id: action.id }, data: { undoAsShown } });
  }
  return label;
}

/** The answer is the same whether or not the action exists. */
function refuseOutsider(actor: Actor, id: string): Promise<never> {
  return transaction<never>(async (tx) => {
    const locked = await lockAction(tx, id);
    return locked ? recordRefusal(actor, locked, lacking("decide")) : lacking("decide");
  });
}

async function whyNot(
  person: PersonActor,
  { tx, action, now }: Locked,
  nonce: string,
): Promise<Refusal | undefined> {
  const { state, kind } = action;
  const notTheirs = whyNotTheirs(person, action);
  if (notTheirs) return notTheirs;
  const [latest] = state === "held" ? [] : await decisionsOn(tx, action.id);
  if (latest) {
    const did = state === "rejected" ? "rejected" : "approved";
    return new Refusal("conflict", `${latest.person.name} already ${did} this.`, { state });
  }
  if (state === "expired") return new Refusal("expired", "This request expired, so nothing ran.", { state });
  if (state === "cancelled")
    return new Refusal("conflict", `This request was cancelled. ${action.reason}`, { state });
  if (state !== "held") return new Refusal("conflict", "This action never waited for a person.", { state });

  switch (judgeNonce(person, action, nonce, now).verdict) {
    case "expired":
      return new Refusal("expired", "This nonce has expired. Open the request again.", { state });
    case "wrong":
      return new Refusal("forbidden", kind === "staged_write" ? VOID_NONCE : WRONG_NONCE, { state });
    case "valid":
      return undefined;
  }
}

async function recordRefusal(actor: Actor, { tx, action }: Locked, refusal: Refusal): Promise<Refusal> {
  const fromAgentsSide = actor.kind === "agent" || actor.kind === "host";
  await recordEvent(tx, {
    type: "action.decision_refused",
    actor,
    actionId: action.id,
    facts: { cause: refusal.code, state: action.state },
    content: { reason: refusal.message },
    alert: fromAgentsSide
      ? {
          key: `self-approval ${actor.id}`,
          message: `The ${actor.kind} ${actor.name} tried to decide an action with its own token.`,
        }
      : undefined,
  });
  return refusal;
}
