// The least that a chat channel takes. Its service is two arrays.
import type { Inbound } from "@/lib/core/channels/inbound";
import type { ChatMessage } from "@/lib/features/channels/chat/chat";
import { receive } from "@/lib/features/channels/chat/receive";
import { chatChannel } from "@/lib/features/channels/chat/send";

export const unread: Inbound<string>[] = [];
export const paged: (ChatMessage & { to: string; messageId: string })[] = [];

async function poll() {
  const { replied } = await receive(pagerChannel, unread);
  unread.length = 0;
  await replied;
}

export const pagerChannel = chatChannel<string>({
  name: "pager",
  label: "Pager",
  linking: { noun: "pager", instruction: "Page this code to the console." },
  jobs: [{ doing: "Reading pages", everyMs: 1000, work: poll }],
  missing: () => undefined,
  identify: (from) => ({ ids: [from], label: `pager ending ${from.slice(-2)}` }),
  async post({ address: to }, message) {
    // As in some real services, each chat numbers its own messages.
    const messageId = String(paged.filter((page) => page.to === to).length);
    paged.push({ ...message, to, messageId });
    return { status: "sent", messageId, offersApprove: message.kind === "request" };
  },
});
