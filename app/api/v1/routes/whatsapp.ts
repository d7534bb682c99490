import { z } from "zod";
import { plainText } from "@/app/api/_http/respond";
import { answerHandshake, receiveWebhook } from "@/lib/features/channels/whatsapp/receive";
import type { Route } from "../declare";

export const WHATSAPP_ROUTES: Route[] = [
  {
    id: "verifyWhatsAppWebhook",
    method: "get",
    path: "/channels/whatsapp",
    caller: "anyone",
    summary: "Meta's check of the webhook. The reply is the challenge, as plain text.",
    parameters: Object.entries({
      "hub.mode": "`subscribe`.",
      "hub.verify_token": "The value of `WHATSAPP_VERIFY_TOKEN`.",
      "hub.challenge": "What to send back.",
    }).map(([name, description]) => ({ name, in: "query", description, schema: { type: "string" } })),
    reply: z.string(),
    errors: { 403: "The wrong verify token.", 409: "WhatsApp is not set up." },
    handle: ({ request }) => plainText(answerHandshake(new URL(request.url).searchParams)),
  },
  {
    id: "receiveWhatsAppWebhook",
    method: "post",
    path: "/channels/whatsapp",
    caller: "anyone",
    summary: "Take messages, taps and delivery failures from the WhatsApp Cloud API.",
    parameters: [
      {
        name: "X-Hub-Signature-256",
        in: "header",
        description: "`sha256=` and the hex HMAC-SHA256 of the body, keyed by the app secret.",
        schema: { type: "string" },
      },
    ],
    body: z.looseObject({ entry: z.array(z.unknown()) }),
    reply: z.object({ received: z.literal(true) }),
    errors: { 401: "A missing or wrong signature.", 409: "WhatsApp is not set up." },
    read: "raw",
    handle: ({ request }) => receiveWebhook(request).then(() => ({ received: true })),
  },
];
