import { readRequest } from "@/lib/core/http/read-body";
import { Refusal } from "@/lib/core/refusal";
import { isSameSecret, isSignedBy, readWebhook, WEBHOOK_BYTES } from "@/lib/core/whatsapp/webhook";
import { receive } from "../chat/receive";
import { noteLateFailure } from "./late-failure";
import { whatsappChannel } from "./send";
import { whatsappSettings } from "./settings";

export function answerHandshake(query: URLSearchParams): string {
  const isMeta = isSameSecret(query.get("hub.verify_token") ?? "", whatsappSettings().verifyToken);
  if (isMeta && query.get("hub.mode") === "subscribe") return query.get("hub.challenge") ?? "";
  throw new Refusal("forbidden", "This needs hub.mode=subscribe and the right hub.verify_token.");
}

export async function receiveWebhook(request: Request): Promise<{ replied: Promise<unknown> }> {
  const { appSecret, phoneId } = whatsappSettings();
  const body = await readRequest(request, WEBHOOK_BYTES);
  if (!isSignedBy(appSecret, body, request.headers.get("x-hub-signature-256")))
    throw new Refusal("unauthenticated", "X-Hub-Signature-256 is missing or wrong.");
  const { messages, failures } = readWebhook(body, phoneId);
  const received = await receive(whatsappChannel, messages);
  await Promise.all(failures.map(noteLateFailure));
  return received;
}
