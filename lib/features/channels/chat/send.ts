import { offer, type Button } from "@/lib/core/channels/buttons";
import { db } from "@/lib/services/db/client";
import { key } from "@/lib/services/keys";
import type { Channel, Message, Recipient, Sending } from "../channel";
import type { Chat, Reply } from "./chat";

async function buttonsOf(message: Message | Reply): Promise<Button[]> {
  if (!("card" in message)) return [];
  const { id: actionId, nonce } = message.card;
  if (message.kind === "update") {
    if (message.mayRedo) return [{ verb: "redo", actionId, proof: message.mayRedo }];
    if (!message.mayUndo) return [];
    return [{ verb: "undo", actionId, proof: String(await db().undo.count({ where: { actionId } })) }];
  }
  const verbs = [message.kind === "confirm" ? "confirm" : "approve", "reject"] as const;
  return verbs.map((verb) => ({ verb, actionId, proof: nonce! }));
}

/** Gives a message its buttons, and remembers one that asks something, so that a word in reply can count. */
export async function say<Address>(
  chat: Chat<Address>,
  to: Recipient<Address>,
  message: Message | Reply,
  signal: AbortSignal,
): Promise<Sending> {
  const asked = message.kind === "request" || message.kind === "confirm" ? message.card : undefined;
  if (asked && !asked.nonce) return { status: "skipped" };
  const recipient = { id: to.endpointId, channel: chat.name };
  const buttons = (await buttonsOf(message)).map((button) => offer(key("nonce"), recipient, button));
  const { offersApprove = false, ...sending } = await chat.post(to, { ...message, buttons }, signal);
  if (asked && sending.status === "sent" && sending.messageId) {
    const data = {
      messageId: sending.messageId,
      endpointId: to.endpointId,
      actionId: asked.id,
      offersApprove,
    };
    await db().chatQuestion.createMany({ data, skipDuplicates: true });
  }
  return sending;
}

export function chatChannel<Address>(chat: Chat<Address>): Chat<Address> & Channel<Address> {
  return { ...chat, send: (to, message, signal) => say(chat, to, message, signal) };
}
