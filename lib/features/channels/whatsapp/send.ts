import { WINDOW_CLOSED } from "@/lib/core/whatsapp/errors";
import { plainMessage, templateMessage, type Address } from "@/lib/core/whatsapp/payloads";
import { filledIn } from "@/lib/core/whatsapp/templates";
import { quotedWithin } from "@/lib/core/whatsapp/text";
import { confirmText, requestWording } from "@/lib/core/whatsapp/wording";
import type { ChatMessage, Posted } from "../chat/chat";
import { chatChannel } from "../chat/send";
import { postContent } from "./cloud-api";
import { missingSettings, whatsappSettings } from "./settings";

/** A minute short of a day, so that the window does not close on a message on its way. */
const WINDOW_SECONDS = 24 * 3600 - 60;
const NAMED_IN_A_BURST = 4;

type Kind<Name> = Extract<ChatMessage, { kind: Name }>;
type News = Kind<"test" | "update" | "burst">;

interface Outgoing {
  content: object;
  offersApprove?: boolean;
}

function request({ card, link, buttons }: Kind<"request">, inTemplate: boolean): Outgoing {
  const wording = requestWording(card, link, new Date(), inTemplate);
  const offersApprove = wording.template === "request";
  const offered = buttons.filter(({ verb }) => offersApprove || verb !== "approve");
  const content = inTemplate
    ? templateMessage(whatsappSettings().templates, wording, offered)
    : plainMessage(filledIn(wording), offered);
  return { content, offersApprove };
}

function linesOf(message: News): string[] {
  if (message.kind === "test") return ["This is a test. Requests for your approval will arrive here."];
  if (message.kind === "update") {
    const { card, summary, mayUndo } = message;
    const undo = mayUndo ? [quotedWithin(card.restores ?? "It can still be undone.", 160)] : [];
    return [quotedWithin(summary, 300), quotedWithin(card.headline, 200), ...undo];
  }
  const { cards } = message;
  const unnamed = cards.length - NAMED_IN_A_BURST;
  return [
    `${cards.length} actions wait for you. Decide them in the Inbox.`,
    ...cards.slice(0, NAMED_IN_A_BURST).map(({ headline }) => `• ${quotedWithin(headline, 120)}`),
    ...(unnamed > 0 ? [`And ${unnamed} more.`] : []),
  ];
}

function news(message: News, inTemplate: boolean): object {
  const lines = linesOf(message);
  const values = [lines.join(" │ "), message.link];
  if (inTemplate) return templateMessage(whatsappSettings().templates, { template: "notice", values });
  const replyTo = message.kind === "update" ? message.requestMessageId : null;
  return plainMessage([...lines, message.link].join("\n"), message.buttons, replyTo);
}

export const whatsappChannel = chatChannel<Address>({
  name: "whatsapp",
  label: "WhatsApp",
  events: "whatsapp",
  linking: {
    noun: "number",
    instruction: "From your own WhatsApp, send this code to your company’s WhatsApp Business number.",
  },
  missing: missingSettings,

  identify({ waId, userId }) {
    const ids = [waId, userId && `user ${userId}`].filter(Boolean) as [string, ...string[]];
    return { ids, label: `${waId ? "number" : "account"} ending ${ids[0].slice(-4)}` };
  },

  // A linked number with another user id has changed hands.
  compare({ waId, userId }, from) {
    if (!from.userId || from.userId === userId) return { isSame: true };
    return userId
      ? { isSame: false, address: waId ? { userId } : undefined }
      : { isSame: true, address: from };
  },

  async post({ address, heardSecondsAgo }, message, signal): Promise<Posted> {
    if (message.kind === "reply")
      return postContent(address, plainMessage(quotedWithin(message.text, 600), [], message.replyTo), signal);
    if (message.kind === "confirm")
      return postContent(address, plainMessage(confirmText(message.card), message.buttons), signal);
    const attempt = async (inTemplate: boolean): Promise<Posted & { code?: number }> => {
      const { content, offersApprove }: Outgoing =
        message.kind === "request" ? request(message, inTemplate) : { content: news(message, inTemplate) };
      return { ...(await postContent(address, content, signal)), offersApprove };
    };
    const posted = (heardSecondsAgo ?? Infinity) < WINDOW_SECONDS && (await attempt(false));
    return posted && posted.code !== WINDOW_CLOSED ? posted : attempt(true);
  },
});
