/** A message or a tap, as every chat channel hands it in. */
export interface Inbound<Address = unknown> {
  /** Unique within the channel, and the same when the service repeats the message. */
  id: string;
  from: Address;
  at: Date;
  isForwarded?: boolean;
  /** The id of the message that it answers. */
  replyTo?: string;
  buttonId?: string;
  text?: string;
  /** Why they reject, if the channel lets them say. */
  reason?: string;
}

const WORDS = new Map<string, "approve" | "reject">([
  ["yes", "approve"],
  ["approve", "approve"],
  ["ok", "approve"],
  ["no", "reject"],
  ["cancel", "reject"],
  ["reject", "reject"],
]);

/** The word must be the whole message: "ok?" and "yes, but wait" are not answers. */
export function typedDecision(text: string): "approve" | "reject" | undefined {
  return WORDS.get(/^\s*([a-z]+)[\s.!]{0,9}$/i.exec(text)?.[1]?.toLowerCase() ?? "");
}

/** The link code in a message, whatever its case and spacing and the words around it. */
export function linkCodeIn(text: string): string | undefined {
  const digits = /c\s?s((?:[\s\p{Pd}\p{Cf}]{0,9}\d){12})/iu.exec(text.normalize("NFKC"))?.[1];
  return digits?.replace(/\D/g, "");
}
