import { toCard, type ActionCard } from "@/lib/actions/card";
import { loadShown } from "@/lib/actions/shown";
import { WITH_NAMES } from "@/lib/actions/wire";
import { Refusal } from "@/lib/core/refusal";
import { secondsAfter } from "@/lib/core/time";
import { readButton, wasOffered } from "@/lib/core/whatsapp/buttons";
import { plainMessage } from "@/lib/core/whatsapp/payloads";
import { typedDecision } from "@/lib/core/whatsapp/text";
import type { Inbound } from "@/lib/core/whatsapp/webhook";
import { confirmText, needsConfirming } from "@/lib/core/whatsapp/wording";
import { recordEvent } from "@/lib/services/audit/record";
import type { Actor } from "@/lib/services/auth/actor";
import { databaseNow, db, transaction } from "@/lib/services/db/client";
import { key } from "@/lib/services/keys";
import { recordDecision } from "../../gate/decide";
import { startUndo } from "../../undo/start";
import { choices, type Outgoing } from "./cloud-api";
import type { Sender } from "./link";

const UNDO_TAP_SECONDS = 300;
export const NOT_OFFERED = "This button was not sent to this number, so nothing was decided.";

/** For a tap that never reaches the gate, which records its own refusals. */
export function recordRefusedTap(actor: Actor, actionId: string, reason: string): Promise<void> {
  return transaction(async (tx) => {
    if ((await tx.action.count({ where: { id: actionId } })) === 0) return;
    await recordEvent(tx, { type: "whatsapp.refused", actor, actionId, facts: {}, content: { reason } });
  });
}

async function refuse({ person }: Sender, actionId: string, reason: string): Promise<never> {
  await recordRefusedTap(person, actionId, reason);
  throw new Refusal("forbidden", reason);
}

async function cardFor({ person }: Sender, id: string): Promise<ActionCard> {
  const action = await db().action.findUniqueOrThrow({ where: { id }, include: WITH_NAMES });
  return toCard(person, action, (await loadShown([action]))(id), await databaseNow());
}

/** The outbox tells them how it ended, so a decision needs no reply. Without a nonce the gate says why it is over. */
async function decide({ person }: Sender, id: string, decision: string, nonce = ""): Promise<undefined> {
  await recordDecision(person, id, { decision, nonce });
}

async function approve(sender: Sender, card: ActionCard, nonce?: string): Promise<Outgoing | undefined> {
  if (!card.nonce) return decide(sender, card.id, "approve");
  if (nonce !== card.nonce)
    return refuse(sender, card.id, "This message is out of date, so nothing was decided.");
  if (!needsConfirming(card)) return decide(sender, card.id, "approve", nonce);
  const buttons = choices(sender.endpoint.id, ["confirm", "reject"], { actionId: card.id, proof: nonce });
  return {
    content: plainMessage(confirmText(card), buttons),
    question: { actionId: card.id, offersApprove: false },
  };
}

async function undo(sender: Sender, actionId: string, attempts: number, at: Date): Promise<undefined> {
  if (secondsAfter(at, UNDO_TAP_SECONDS) < (await databaseNow()))
    return refuse(sender, actionId, "Your tap on Undo arrived late, so nothing was undone. Tap it again.");
  if (attempts !== (await db().undo.count({ where: { actionId } })))
    return refuse(sender, actionId, "An undo was already started after this button was sent.");
  await startUndo(sender.person, actionId);
}

async function answerTap(
  sender: Sender,
  { at, isForwarded }: Inbound,
  id: string,
): Promise<Outgoing | undefined> {
  const button = readButton(id);
  if (!button) return undefined;
  const { verb, actionId, proof } = button;
  if (isForwarded || !wasOffered(key("nonce"), sender.endpoint.id, id))
    return refuse(sender, actionId, NOT_OFFERED);
  if (verb === "undo") return undo(sender, actionId, Number(proof), at);
  if (verb === "approve") return approve(sender, await cardFor(sender, actionId), proof);
  return decide(sender, actionId, verb === "confirm" ? "approve" : "reject", proof);
}

async function answerWord(
  sender: Sender,
  { text = "", replyTo, isForwarded }: Inbound,
): Promise<Outgoing | undefined> {
  const decision = typedDecision(text);
  if (!decision) return undefined;
  const where = { messageId: replyTo, endpointId: sender.endpoint.id };
  const question = replyTo && !isForwarded && (await db().whatsAppQuestion.findFirst({ where }));
  if (!question)
    throw new Refusal(
      "invalid",
      "Nothing was decided. Tap a button, or send that as a reply to one request.",
    );
  const card = await cardFor(sender, question.actionId);
  if (decision === "reject") return decide(sender, card.id, decision, card.nonce);
  if (card.nonce && !question.offersApprove)
    return refuse(
      sender,
      card.id,
      "A word cannot approve this. Use the Confirm button or the link in that message.",
    );
  return approve(sender, card, card.nonce);
}

/** Acts on a linked person's message, and returns what to say back. A refusal's words are for them too. */
export function answer(sender: Sender, message: Inbound): Promise<Outgoing | undefined> {
  return message.buttonId ? answerTap(sender, message, message.buttonId) : answerWord(sender, message);
}
