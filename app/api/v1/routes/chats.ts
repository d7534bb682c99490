import { linkCodeSchema } from "@/lib/core/api/devices";
import { createLinkCode } from "@/lib/features/channels/chat/link";
import { CHATS } from "@/lib/features/channels/registry";
import type { Route } from "../declare";

export const CHATS_ROUTES: Route[] = CHATS.map((chat) => ({
  id: `create${chat.label}Code`,
  method: "post",
  path: `/me/channels/${chat.name}`,
  caller: "approver",
  summary: `Get a one-time code that links its sender to you. ${chat.linking.instruction}`,
  reply: linkCodeSchema,
  errors: { 409: `${chat.label} is not set up.` },
  handle: ({ actor }) => createLinkCode(actor, chat),
}));
