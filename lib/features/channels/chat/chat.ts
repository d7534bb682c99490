import type { ActionCard } from "@/lib/actions/card";
import type { Choice } from "@/lib/core/channels/buttons";
import type { NewEvent } from "@/lib/services/audit/events";
import type { PersonActor } from "@/lib/services/auth/actor";
import type { Endpoint } from "@/lib/services/db/generated/client";
import type { Channel, Message, Recipient, Sending } from "../channel";

/** What is said in answer to a person's own message or tap. */
export type Reply = { kind: "reply"; text: string; replyTo: string } | { kind: "confirm"; card: ActionCard };

export type ChatMessage = (Message | Reply) & { buttons: Choice[] };

/** Without `offersApprove`, no word typed in reply approves the request. */
export type Posted = Sending & { offersApprove?: boolean };

/** A channel in which people can answer. It only translates: `chatChannel` and `receive` do the rest. */
export interface Chat<Address = unknown> extends Omit<Channel, "send"> {
  /** What a person links, as in "Link a number", and where they send the code. */
  linking: { noun: string; instruction: string };
  /** Its audit events are `channel.refused` and so on, unless it has its own. */
  events?: "whatsapp";
  /** Every id by which the sender is known, the main one first, and a label that is not enough to reach them. */
  identify(from: Address): { ids: [string, ...string[]]; label: string };
  /** Where an id can change hands: whether this is who was linked, and the address to use from now on if it differs. */
  compare?(linked: Address, from: Address): { isSame: boolean; address?: Address };
  /** As a channel's `send`. If it cannot show all of a request's call as it is, it must leave out Approve. */
  post(to: Recipient<Address>, message: ChatMessage, signal: AbortSignal): Promise<Posted>;
}

/** The linked person whom a message came from. */
export interface Sender {
  chat: Chat;
  endpoint: Endpoint;
  person: PersonActor;
}

export function chatEvent(
  { name, events }: Chat,
  what: "code_issued" | "throttled" | "refused",
): Pick<NewEvent, "type" | "facts"> {
  return { type: `${events ?? "channel"}.${what}`, facts: { channel: name } };
}
