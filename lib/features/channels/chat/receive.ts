import { readButton } from "@/lib/core/channels/buttons";
import { linkCodeIn, type Inbound } from "@/lib/core/channels/inbound";
import { isRefusal } from "@/lib/core/refusal";
import { STRANGER } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { logFault } from "@/lib/services/log";
import { answer, notOffered, refuse } from "./answer";
import type { Chat, Reply, Sender } from "./chat";
import { findSender, redeemCode } from "./link";
import { say } from "./send";

const REPLY_MS = 10_000;

type Answered = [Sender, Reply] | undefined;

/** By the message's own time, so that one which comes late or out of order does not count as newer. */
async function noteHeard({ endpoint }: Sender, at: Date): Promise<void> {
  await db().$executeRaw`
    UPDATE "Endpoint" SET "heardAt" = greatest("heardAt", least(${at}::timestamptz, now())) WHERE id = ${endpoint.id}::uuid`;
}

/** A stranger is told nothing, whatever they send. */
async function act(chat: Chat, message: Inbound, known?: Sender, code?: string): Promise<Answered> {
  const tell = (sender: Sender, text: string): Answered => [
    sender,
    { kind: "reply", text, replyTo: message.id },
  ];
  try {
    const linked = code ? await redeemCode(chat, message.from, code) : undefined;
    const sender = linked ?? known;
    if (!sender) {
      const button = readButton(message.buttonId ?? "");
      return button && (await refuse({ chat, person: STRANGER }, button.actionId, notOffered(chat)));
    }
    await noteHeard(sender, message.at);
    if (linked)
      return tell(linked, `Linked to ${linked.person.name}. Requests for your approval will arrive here.`);
    if (code) return tell(sender, "That code is wrong, used or expired. Get a new one in Settings.");
    const reply = await answer(sender, message);
    return reply && [sender, reply];
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return known && tell(known, error.message);
  }
}

async function actOnce(chat: Chat, message: Inbound): Promise<Answered> {
  const known = await findSender(chat, message.from);
  const code = linkCodeIn(message.text ?? "");
  if (!known && !code && !readButton(message.buttonId ?? "")) return undefined;
  const receipt = { channel: chat.name, messageId: message.id };
  const { count } = await db().chatReceipt.createMany({ data: receipt, skipDuplicates: true });
  if (count === 0) return undefined;
  return act(chat, message, known, code).catch(async (fault: unknown) => {
    // The service will send it again.
    await db().chatReceipt.deleteMany({ where: receipt });
    throw fault;
  });
}

async function sendReply(address: unknown, { chat, endpoint }: Sender, reply: Reply): Promise<void> {
  try {
    const to = { endpointId: endpoint.id, address, heardSecondsAgo: 0 };
    const sending = await say(chat, to, reply, AbortSignal.timeout(REPLY_MS));
    if ("cause" in sending) throw new Error(sending.cause);
  } catch (error) {
    logFault(`A ${chat.label} reply failed`, error);
  }
}

/**
 * The one way in for every chat. The channel has checked that its service sent these. Resolves once all that they
 * decide is stored, so acknowledge them only then. Replies go on after that, so that the service does not wait.
 */
export async function receive<Address>(
  chat: Chat<Address>,
  messages: Inbound<Address>[],
): Promise<{ replied: Promise<unknown> }> {
  const replies: Promise<void>[] = [];
  for (const message of messages) {
    const answered = await actOnce(chat, message);
    if (answered) replies.push(sendReply(message.from, ...answered));
  }
  return { replied: Promise.all(replies) };
}
