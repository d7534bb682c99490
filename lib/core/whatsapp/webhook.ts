import { createHmac, hash, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import type { Inbound } from "../channels/inbound";
import { parseOrRefuse, Refusal } from "../refusal";
import type { Address } from "./payloads";

export const WEBHOOK_BYTES = 3 * 1024 * 1024;

export interface LateFailure {
  messageId: string;
  code?: number;
}

export function isSameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", expected, "buffer"));
}

export function isSignedBy(appSecret: string, body: Uint8Array, header: string | null): boolean {
  return isSameSecret(header ?? "", `sha256=${createHmac("sha256", appSecret).update(body).digest("hex")}`);
}

/** Meta batches, so an item that cannot be read must not take the others with it. */
function readable<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return z
    .array(z.unknown())
    .default([])
    .transform((items) => items.flatMap((each) => item.safeParse(each).data ?? []) as z.output<T>[]);
}

const id = z.string().regex(/^[!-~]{1,256}$/);
const maybeId = id.optional().catch(undefined);

const messageSchema = z.object({
  id,
  from: maybeId,
  from_user_id: maybeId,
  timestamp: z.coerce.number().min(0).max(1e11),
  type: z.string(),
  context: z
    .object({ id: maybeId, forwarded: z.boolean().optional(), frequently_forwarded: z.boolean().optional() })
    .nullish(),
  text: z.object({ body: z.string().max(8192) }).optional(),
  button: z.object({ payload: z.string() }).optional(),
  interactive: z.object({ button_reply: z.object({ id: z.string() }).optional() }).optional(),
});

const valueSchema = z.object({
  metadata: z.object({ phone_number_id: z.string() }),
  contacts: readable(z.object({ wa_id: maybeId, user_id: maybeId })),
  messages: readable(messageSchema),
  statuses: readable(
    z.object({ id, status: z.literal("failed"), errors: readable(z.object({ code: z.int() })) }),
  ),
});

const webhookSchema = z.object({
  entry: readable(
    z.object({ changes: readable(z.object({ field: z.literal("messages"), value: valueSchema })) }),
  ),
});

function toInbound(
  message: z.output<typeof messageSchema>,
  contacts: z.output<typeof valueSchema>["contacts"],
): Inbound<Address> {
  const { id, from, from_user_id, timestamp, type, context } = message;
  const only = contacts.length === 1 ? contacts[0] : undefined;
  const contact = from ? contacts.find(({ wa_id }) => wa_id === from) : only;
  const tapped = new Map([
    ["interactive", message.interactive?.button_reply?.id],
    ["button", message.button?.payload],
  ]);
  return {
    id,
    from: { waId: from, userId: from_user_id ?? contact?.user_id },
    at: new Date(timestamp * 1000),
    isForwarded: Boolean(context?.forwarded || context?.frequently_forwarded),
    replyTo: context?.id,
    buttonId: tapped.get(type),
    text: type === "text" ? message.text?.body : undefined,
  };
}

function jsonOf(body: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    throw new Refusal("invalid", "The body is not JSON.");
  }
}

/** What a webhook says about one business number, with messages in the order in which they were written. */
export function readWebhook(
  body: Uint8Array,
  phoneId: string,
): { messages: Inbound<Address>[]; failures: LateFailure[] } {
  const values = parseOrRefuse(webhookSchema, jsonOf(body))
    .entry.flatMap(({ changes }) => changes.map(({ value }) => value))
    .filter(({ metadata }) => metadata.phone_number_id === phoneId);
  return {
    messages: values
      .flatMap(({ messages, contacts }) => messages.map((message) => toInbound(message, contacts)))
      .filter(({ from }) => from.waId ?? from.userId)
      .sort((a, b) => a.at.getTime() - b.at.getTime()),
    failures: values.flatMap(({ statuses }) =>
      statuses.map(({ id, errors }) => ({ messageId: id, code: errors[0]?.code })),
    ),
  };
}
