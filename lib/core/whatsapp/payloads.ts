import type { Choice } from "../channels/buttons";
import type { Wording } from "./templates";

/** Someone who has a username may have no number. */
export interface Address {
  waId?: string;
  userId?: string;
}

export function addressed({ waId, userId }: Address, content: object): object {
  const recipient = waId ? { to: waId } : { recipient: userId };
  return { messaging_product: "whatsapp", recipient_type: "individual", ...recipient, ...content };
}

export function plainMessage(text: string, choices: Choice[] = [], replyTo?: string | null): object {
  const context = replyTo ? { context: { message_id: replyTo } } : {};
  if (choices.length === 0) return { ...context, type: "text", text: { body: text, preview_url: false } };
  const buttons = choices.map(({ id, title }) => ({ type: "reply", reply: { id, title } }));
  return {
    ...context,
    type: "interactive",
    interactive: { type: "button", body: { text }, action: { buttons } },
  };
}

export function templateMessage(
  { prefix, language }: { prefix: string; language: string },
  { template, values }: Wording,
  choices: Choice[] = [],
): object {
  const components = [
    { type: "body", parameters: values.map((text) => ({ type: "text", text })) },
    ...choices.map(({ id }, index) => ({
      type: "button",
      sub_type: "quick_reply",
      index: String(index),
      parameters: [{ type: "payload", payload: id }],
    })),
  ];
  return {
    type: "template",
    template: { name: `${prefix}_${template}`, language: { code: language }, components },
  };
}
