import { readRequest } from "@/lib/core/http/read-body";
import { isRefusal, Refusal } from "@/lib/core/refusal";
import { secondsAfter } from "@/lib/core/time";
import { readButton } from "@/lib/core/whatsapp/buttons";
import { plainMessage } from "@/lib/core/whatsapp/payloads";
import { linkCodeIn, quotedWithin } from "@/lib/core/whatsapp/text";
import {
  isSameSecret,
  isSignedBy,
  readWebhook,
  WEBHOOK_BYTES,
  type Inbound,
} from "@/lib/core/whatsapp/webhook";
import { STRANGER } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import { logFault } from "@/lib/services/log";
import { answer, NOT_OFFERED, recordRefusedTap } from "./answer";
import { post, type Outgoing } from "./cloud-api";
import { noteLateFailure } from "./late-failure";
import { findSender, redeemCode, type Sender } from "./link";
import { whatsappSettings } from "./settings";

const REPLY_MS = 10_000;
/** Well past the 7 days for which Meta repeats a webhook, and past any nonce, code or tap on Undo. */
const KEPT_SECONDS = 30 * 24 * 3600;

interface Reply {
  sender: Sender;
  outgoing: Outgoing;
}

export function answerHandshake(query: URLSearchParams): string {
  const isMeta = isSameSecret(query.get("hub.verify_token") ?? "", whatsappSettings().verifyToken);
  if (isMeta && query.get("hub.mode") === "subscribe") return query.get("hub.challenge") ?? "";
  throw new Refusal("forbidden", "This needs hub.mode=subscribe and the right hub.verify_token.");
}

/** By the message's own time, so that one which comes late or out of order cannot reopen the window. */
async function noteHeard({ endpoint }: Sender, at: Date): Promise<void> {
  await db().$executeRaw`
    UPDATE "Endpoint" SET "heardAt" = greatest("heardAt", least(${at}::timestamptz, now())) WHERE id = ${endpoint.id}::uuid`;
}

/** A stranger is told nothing, whatever they send. */
async function act(
  message: Inbound,
  known: Sender | undefined,
  code: string | undefined,
): Promise<Reply | undefined> {
  const say = (sender: Sender, text: string): Reply => ({
    sender,
    outgoing: { content: plainMessage(quotedWithin(text, 600), [], message.id) },
  });
  try {
    const linked = code ? await redeemCode(message.from, code) : undefined;
    const sender = linked ?? known;
    if (!sender) {
      const button = readButton(message.buttonId ?? "");
      if (button) await recordRefusedTap(STRANGER, button.actionId, NOT_OFFERED);
      return undefined;
    }
    await noteHeard(sender, message.at);
    if (linked)
      return say(linked, `Linked to ${linked.person.name}. Requests for your approval will arrive here.`);
    if (code) return say(sender, "That code is wrong, used or expired. Get a new one in Settings.");
    const outgoing = await answer(sender, message);
    return outgoing && { sender, outgoing };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return known && say(known, error.message);
  }
}

async function actOnce(message: Inbound): Promise<Reply | undefined> {
  const known = await findSender(message.from);
  const code = linkCodeIn(message.text ?? "");
  if (!known && !code && !readButton(message.buttonId ?? "")) return undefined;
  const receipt = { messageId: message.id };
  const { count } = await db().whatsAppReceipt.createMany({ data: receipt, skipDuplicates: true });
  if (count === 0) return undefined;
  return act(message, known, code).catch(async (fault: unknown) => {
    // Meta will send it again.
    await db().whatsAppReceipt.deleteMany({ where: receipt });
    throw fault;
  });
}

async function reply({ from }: Inbound, { sender, outgoing }: Reply): Promise<void> {
  const to = { endpointId: sender.endpoint.id, address: from };
  const posted = await post(to, outgoing, AbortSignal.timeout(REPLY_MS));
  if (posted.status !== "sent") throw new Error(posted.cause);
}

async function prune(): Promise<void> {
  const where = { createdAt: { lt: secondsAfter(await databaseNow(), -KEPT_SECONDS) } };
  await db().whatsAppReceipt.deleteMany({ where });
  await db().whatsAppQuestion.deleteMany({ where });
}

/** Resolves once all that the webhook decides is stored. Replies go on after that, so that Meta does not wait. */
export async function receiveWebhook(request: Request): Promise<{ replied: Promise<unknown> }> {
  const { appSecret, phoneId } = whatsappSettings();
  const body = await readRequest(request, WEBHOOK_BYTES);
  if (!isSignedBy(appSecret, body, request.headers.get("x-hub-signature-256")))
    throw new Refusal("unauthenticated", "X-Hub-Signature-256 is missing or wrong.");
  const { messages, failures } = readWebhook(body, phoneId);

  const replies: Promise<void>[] = [];
  for (const message of messages) {
    const said = await actOnce(message);
    if (said)
      replies.push(
        reply(message, said).catch((error: unknown) => logFault("A WhatsApp reply failed", error)),
      );
  }
  await Promise.all(failures.map(noteLateFailure));
  if (messages.length > 0) await prune();
  return { replied: Promise.all(replies) };
}
