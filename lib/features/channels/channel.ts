import type { ActionCard } from "@/lib/actions/card";
import type { Transition } from "@/lib/core/gate/lifecycle";
import type { Job } from "@/lib/jobs/scheduler";

/**
 * Cards are as the recipient would see them at this moment: masked and inert, with their own nonce while the action
 * waits. A webhook's have no nonce. `link` opens the card, or the Inbox.
 */
export type Message = { id: string; link: string; at: Date } & (
  | { kind: "request"; card: ActionCard }
  | { kind: "burst"; cards: ActionCard[] }
  | {
      kind: "update";
      card: ActionCard;
      event: Transition;
      summary: string;
      mayUndo: boolean;
      /** The undo that they can take back. */
      mayRedo?: string;
      requestMessageId: string | null;
    }
  | { kind: "test" }
);

export interface Recipient<Address> {
  endpointId: string;
  address: Address;
  /** How long ago a message last came from it, by the database's clock. */
  heardSecondsAgo: number | null;
}

export type Sending =
  | { status: "sent"; messageId?: string }
  /** The channel has no use for this message. */
  | { status: "skipped" }
  /** `retry` may work later, `failed` will not, and `gone` also removes the endpoint. The cause must hold no secret. */
  | { status: "retry" | "failed" | "gone"; cause: string; afterSeconds?: number };

export interface Channel<Address = unknown> {
  /** Stored with its endpoints, so it never changes. */
  name: string;
  label: string;
  /** Work of its own, such as asking its service for messages. */
  jobs?: Job[];
  /** What the operator has yet to set before it can send, if anything. */
  missing(): string | undefined;
  /** Sends one message, once. `signal` ends at the deadline. A message's id stays the same when it is tried again. */
  send(to: Recipient<Address>, message: Message, signal: AbortSignal): Promise<Sending>;
}
