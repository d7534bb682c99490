import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { z } from "zod";

const [TOKEN, PHONE_ID, APP_SECRET] = ["stand-in-token", "1055500000", "stand-in-app-secret"];
const DAY_MS = 24 * 3600 * 1000;

/** Those of the manual, as an operator would have submitted them. */
export const APPROVED_TEMPLATES = [
  ...readFileSync("docs/channels.md", "utf8").matchAll(
    /### `(\w+)`\n\n(?:Buttons: (.*)|.*)\n\n```text\n([^`]*)\n```/g,
  ),
].map(([, name, buttons, body]) => ({ name: name!, buttons: buttons?.split(", ") ?? [], body: body! }));

const reply = z.object({ id: z.string().min(1).max(256), title: z.string().min(1).max(20) });
const parameter = z.object({ text: z.string().min(1).optional(), payload: z.string().max(128).optional() });
const component = z.object({
  type: z.enum(["body", "button"]),
  sub_type: z.literal("quick_reply").optional(),
  index: z.string().optional(),
  parameters: z.array(parameter),
});
const messageSchema = z
  .object({
    messaging_product: z.literal("whatsapp"),
    to: z.string().optional(),
    recipient: z.string().optional(),
  })
  .and(
    z.discriminatedUnion("type", [
      z.object({ type: z.literal("text"), text: z.object({ body: z.string().min(1).max(4096) }) }),
      z.object({
        type: z.literal("interactive"),
        interactive: z.object({
          type: z.literal("button"),
          body: z.object({ text: z.string().min(1).max(1024) }),
          action: z.object({
            buttons: z
              .array(z.object({ type: z.literal("reply"), reply }))
              .min(1)
              .max(3)
              .refine((all) => new Set(all.map((button) => button.reply.title)).size === all.length),
          }),
        }),
      }),
      z.object({
        type: z.literal("template"),
        template: z.object({
          name: z.string(),
          language: z.object({ code: z.string() }),
          components: z.array(component),
        }),
      }),
    ]),
  );

export interface Shown {
  id: string;
  to: string;
  type: string;
  text: string;
  /** Ids by title. */
  buttons: Record<string, string>;
}

/** What the phone would show, or Meta's error code. */
function render(message: z.output<typeof messageSchema>): Pick<Shown, "text" | "buttons"> | number {
  if (message.type === "text") return { text: message.text.body, buttons: {} };
  if (message.type === "interactive") {
    const { body, action } = message.interactive;
    return {
      text: body.text,
      buttons: Object.fromEntries(action.buttons.map(({ reply }) => [reply.title, reply.id])),
    };
  }
  const { name, language, components } = message.template;
  const template = APPROVED_TEMPLATES.find((each) => each.name === name);
  if (!template || language.code !== "en") return 132001;
  const values = components.find(({ type }) => type === "body")?.parameters.map(({ text }) => text!) ?? [];
  const buttons = components.filter(({ type }) => type === "button");
  if (values.length !== template.body.split("{{").length - 1 || buttons.length !== template.buttons.length)
    return 132000;
  if (values.some((value) => /[\n\t]| {5}/.test(value))) return 132018;
  const text = template.body.replace(/\{\{(\d)\}\}/g, (_, place) => values[place - 1]!);
  if (text.length > 1024) return 132005;
  const ids = buttons.map(({ index, parameters }) => [
    template.buttons[Number(index)],
    parameters[0]!.payload,
  ]);
  return { text, buttons: Object.fromEntries(ids) };
}

export function signed(body: string, secret = APP_SECRET) {
  const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  return { method: "POST", body, headers: { "x-hub-signature-256": signature } };
}

export function webhookOf(value: object, phoneId = PHONE_ID) {
  const change = { field: "messages", value: { metadata: { phone_number_id: phoneId }, ...value } };
  return JSON.stringify({ object: "whatsapp_business_account", entry: [{ id: "1", changes: [change] }] });
}

export const words = (body: string, replyTo?: Shown) => ({
  type: "text",
  text: { body },
  context: replyTo && { id: replyTo.id },
});

export function tapOn({ type, buttons, id }: Shown, title: string) {
  if (!buttons[title]) throw new Error(`The message has no ${title} button.`);
  return type === "template"
    ? { type: "button", button: { payload: buttons[title], text: title }, context: { id } }
    : { type, interactive: { type: "button_reply", button_reply: { id: buttons[title], title } } };
}

/** A stand-in for the WhatsApp Cloud API, on loopback. */
export async function startMeta() {
  const shown: Shown[] = [];
  const lastWrote = new Map<string, number>();
  /** Codes with which to refuse the next messages. */
  const errors: number[] = [];

  function take(path: string | undefined, authorization: string | undefined, body: unknown): Shown | number {
    if (authorization !== `Bearer ${TOKEN}`) return 190;
    const message = messageSchema.safeParse(body).data;
    const to = message?.to ?? message?.recipient;
    if (path !== `/v23.0/${PHONE_ID}/messages` || !message || !to) return 100;
    if (errors.length > 0) return errors.shift()!;
    if (message.type !== "template" && Date.now() - (lastWrote.get(to) ?? 0) > DAY_MS) return 131047;
    const looks = render(message);
    return typeof looks === "number"
      ? looks
      : { id: `wamid.${randomUUID()}`, to, type: message.type, ...looks };
  }

  const server = createServer(async (request, response) => {
    const taken = take(request.url, request.headers.authorization, await json(request));
    if (typeof taken === "number")
      return void response
        .writeHead(taken === 190 ? 401 : 400)
        .end(JSON.stringify({ error: { code: taken } }));
    shown.push(taken);
    response.end(JSON.stringify({ messaging_product: "whatsapp", messages: [{ id: taken.id }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    env: {
      WHATSAPP_TOKEN: TOKEN,
      WHATSAPP_PHONE_ID: PHONE_ID,
      WHATSAPP_APP_SECRET: APP_SECRET,
      WHATSAPP_VERIFY_TOKEN: "stand-in-verify",
      WHATSAPP_API_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v23.0`,
    },
    errors,
    shownTo: (number: string) => shown.filter(({ to }) => to === number),
    closeWindow: (number: string) => lastWrote.delete(number),
    /** The webhook for a message from a phone, which opens that number's window. */
    written(from: string, message: object, secondsAgo = 0) {
      const at = Date.now() - secondsAgo * 1000;
      for (const id of [from, `US.${from}`]) lastWrote.set(id, Math.max(at, lastWrote.get(id) ?? 0));
      return webhookOf({
        contacts: [{ wa_id: from, user_id: `US.${from}` }],
        messages: [
          { from, id: `wamid.${randomUUID()}`, timestamp: String(Math.floor(at / 1000)), ...message },
        ],
      });
    },
    stop: () => void server.close(),
  };
}

export type Meta = Awaited<ReturnType<typeof startMeta>>;
