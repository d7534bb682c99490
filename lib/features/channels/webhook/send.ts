import { actionSchema } from "@/lib/core/api/actions";
import { signWebhook } from "@/lib/core/webhooks/standard";
import type { Channel, Message } from "../channel";
import { webhookKeys, webhookUrls } from "./settings";

function payloadOf(message: Message): object {
  const timestamp = message.at.toISOString();
  if (!("card" in message)) return { type: "test", timestamp, data: { url: message.link } };
  const event = message.kind === "request" ? "held" : message.event;
  // The schema drops all that a card has beyond the API's action.
  return {
    type: `action.${event}`,
    timestamp,
    data: { url: message.link, action: actionSchema.parse(message.card) },
  };
}

export const webhookChannel: Channel<string> = {
  name: "webhook",
  label: "Webhook",
  missing: () =>
    webhookUrls().length > 0 ? undefined : "Set COUNTERSIGN_WEBHOOK_URL and COUNTERSIGN_WEBHOOK_SECRET.",

  async send({ address }, message, signal) {
    const body = JSON.stringify(payloadOf(message));
    const signature = signWebhook({ id: message.id, sentAt: new Date(), body }, webhookKeys());
    const headers = { "content-type": "application/json", ...signature };
    const response = await fetch(address, { method: "POST", headers, body, redirect: "manual", signal });
    await response.body?.cancel();
    if (response.ok) return { status: "sent" };
    const cause = `It answered HTTP ${response.status}.`;
    if (response.status === 410) return { status: "failed", cause };
    const retryAfter = Number(response.headers.get("retry-after"));
    return { status: "retry", cause, afterSeconds: retryAfter >= 1 ? Math.min(retryAfter, 3600) : undefined };
  },
};
