import { may, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import type { Endpoint } from "@/lib/services/db/generated/client";
import type { Channel } from "./channel";
import type { Chat } from "./chat/chat";
import { CHANNELS, CHATS } from "./registry";

export interface EndpointRow extends Pick<Endpoint, "id" | "channel" | "label" | "failure"> {
  person: string | null;
  own: boolean;
  sentAt: string | null;
}

export interface ChannelRow extends Pick<Chat, "name" | "label">, Partial<Pick<Chat, "linking">> {
  missing: string | null;
}

export interface Channels {
  channels: ChannelRow[];
  /** The person's own, and for an admin everyone's and the webhooks. */
  endpoints: EndpointRow[];
}

export async function listChannels(actor: Actor): Promise<Channels> {
  requireAbility(actor, "read");
  const endpoints = await db().endpoint.findMany({
    where: { liveKey: { not: null }, ...(!may(actor, "manage") && { personId: actor.id }) },
    include: { person: { select: { name: true } } },
    orderBy: { createdAt: "asc" },
  });
  const chatsFirst = [...new Set<Channel & Partial<Chat>>([...CHATS, ...CHANNELS])];
  return {
    channels: chatsFirst.map(({ name, label, linking, missing }) => ({
      name,
      label,
      linking,
      missing: missing() ?? null,
    })),
    endpoints: endpoints.map(({ id, channel, label, person, personId, sentAt, failure }) => ({
      id,
      channel,
      label,
      person: person?.name ?? null,
      own: personId !== null && personId === actor.id,
      sentAt: sentAt?.toISOString() ?? null,
      failure,
    })),
  };
}
