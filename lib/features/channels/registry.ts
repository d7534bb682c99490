import { Refusal } from "@/lib/core/refusal";
import * as all from "./all";
import type { Channel } from "./channel";
import type { Chat } from "./chat/chat";

export const CHANNELS: Channel[] = Object.values(all);
export const CHATS = CHANNELS.filter((channel): channel is Channel & Chat => "post" in channel);

export function channelOf({ channel }: { channel: string }): Channel {
  return CHANNELS.find(({ name }) => name === channel)!;
}

export function chatNamed(name: string): Chat {
  const chat = CHATS.find((known) => known.name === name);
  if (!chat) throw new Refusal("not_found", "There is no such chat channel.");
  return chat;
}
