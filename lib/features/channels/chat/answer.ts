import type { ActionCard } from "@/lib/actions/card";
import { WITH_NAMES } from "@/lib/actions/wire";
import { type Button, readButton, wasOffered } from "@/lib/core/channels/buttons";
import { typedDecision, type Inbound } from "@/lib/core/channels/inbound";
import { undoExtent } from "@/lib/core/channels/undo-extent";
import { Refusal } from "@/lib/core/refusal";
import { secondsAfter } from "@/lib/core/time";
import { recordEvent } from "@/lib/services/audit/record";
import type { Actor } from "@/lib/services/auth/actor";
import { databaseNow, db, transaction } from "@/lib/services/db/client";
import { key } from "@/lib/services/keys";
import { recordDecision } from "../../gate/decide";
import { startRedo, startUndo } from "../../undo/start";
import { cardOf } from "../compose";
import { chatEvent, type Chat, type Reply, type Sender } from "./chat";

const UNDO_TAP_SECONDS = 300;

export function notOffered({ linking }: Chat): string {
  return `This button was not sent to this ${linking.noun}, so nothing was decided.`;
}

/** For an answer that never reaches the gate, which records its own refusals. */
export function refuse(
  { chat, person }: { chat: Chat; person: Actor },
  actionId: string,
  reason: string,
): Promise<never> {
  return transaction<never>(async (tx) => {
    if ((await tx.action.count({ where: { id: actionId } })) > 0)
      await recordEvent(tx, { ...chatEvent(chat, "refused"), actor: person, actionId, content: { reason } });
    return new Refusal("forbidden", reason);
  });
}

async function cardFor({ person }: Sender, id: string): Promise<ActionCard> {
  const action = await db().action.findUniqueOrThrow({ where: { id }, include: WITH_NAMES });
  return cardOf(person, action, await databaseNow());
}

/** The outbox tells them how it ended, so a decision needs no reply. Without a nonce the gate says why it is over. */
async function decide(
  { person }: Sender,
  id: string,
  decision: string,
  nonce = "",
  reason?: string,
): Promise<undefined> {
  await recordDecision(person, id, { decision, nonce, reason });
}

async function approve(sender: Sender, card: ActionCard, nonce?: string): Promise<Reply | undefined> {
  if (!card.nonce) return decide(sender, card.id, "approve");
  // The message may show another undo label than the one that holds now, so this one is put to them first.
  const relabels = await db().auditEvent.count({ where: { actionId: card.id, type: "action.relabelled" } });
  if (relabels > 0) return { kind: "confirm", card };
  if (nonce !== card.nonce)
    return refuse(sender, card.id, "This message is out of date, so nothing was decided.");
  return undoExtent(card) === "full" ? decide(sender, card.id, "approve", nonce) : { kind: "confirm", card };
}

async function undoOrRedo(sender: Sender, { verb, actionId, proof }: Button, at: Date): Promise<undefined> {
  const late =
    verb === "undo"
      ? "Undo arrived late, so nothing was undone"
      : "Redo arrived late, so nothing was changed";
  if (secondsAfter(at, UNDO_TAP_SECONDS) < (await databaseNow()))
    return refuse(sender, actionId, `Your tap on ${late}. Tap it again.`);
  if (verb === "redo") return void (await startRedo(sender.person, proof));
  if (Number(proof) !== (await db().undo.count({ where: { actionId } })))
    return refuse(sender, actionId, "An undo was already started after this button was sent.");
  await startUndo(sender.person, actionId);
}

async function answerTap(sender: Sender, message: Inbound, id: string): Promise<Reply | undefined> {
  const button = readButton(id);
  if (!button) return undefined;
  const { verb, actionId, proof } = button;
  if (message.isForwarded || !wasOffered(key("nonce"), sender.endpoint, id))
    return refuse(sender, actionId, notOffered(sender.chat));
  if (verb === "undo" || verb === "redo") return undoOrRedo(sender, button, message.at);
  if (verb === "approve") return approve(sender, await cardFor(sender, actionId), proof);
  return decide(sender, actionId, verb === "confirm" ? "approve" : "reject", proof, message.reason);
}

async function answerWord(sender: Sender, message: Inbound): Promise<Reply | undefined> {
  const { text = "", replyTo, isForwarded, reason } = message;
  const decision = typedDecision(text);
  if (!decision) return undefined;
  const where = { messageId: replyTo, endpointId: sender.endpoint.id };
  const question = replyTo && !isForwarded && (await db().chatQuestion.findFirst({ where }));
  if (!question)
    throw new Refusal(
      "invalid",
      "Nothing was decided. Tap a button, or send that as a reply to one request.",
    );
  const card = await cardFor(sender, question.actionId);
  if (decision === "reject") return decide(sender, card.id, decision, card.nonce, reason);
  if (card.nonce && !question.offersApprove)
    return refuse(
      sender,
      card.id,
      "A word cannot approve this. Use the Confirm button or the link in that message.",
    );
  return approve(sender, card, card.nonce);
}

/** Acts on a linked person's message, and returns what to say back. A refusal's words are for them too. */
export function answer(sender: Sender, message: Inbound): Promise<Reply | undefined> {
  return message.buttonId ? answerTap(sender, message, message.buttonId) : answerWord(sender, message);
}
