import { createHmac } from "node:crypto";
import { Refusal } from "../refusal";

const SHORTEST_KEY_BYTES = 24;

export interface WebhookMessage {
  /** The same for every attempt, so that the receiver can drop repeats. */
  id: string;
  sentAt: Date;
  body: string;
}

export type WebhookHeaders = Record<"webhook-id" | "webhook-timestamp" | "webhook-signature", string>;

/** Reads one Standard Webhooks secret, or several with spaces between while one is being replaced. */
export function parseWebhookSecrets(text: string, setting: string): Buffer[] {
  return text
    .trim()
    .split(/\s+/)
    .map((secret) => {
      const encoded = /^(?:whsec_)?([A-Za-z0-9+/]+={0,2})$/.exec(secret)?.[1];
      const key = Buffer.from(encoded ?? "", "base64");
      if (key.length >= SHORTEST_KEY_BYTES) return key;
      throw new Refusal(
        "invalid",
        `${setting} must be whsec_ and then ${SHORTEST_KEY_BYTES} or more bytes in base64.`,
      );
    });
}

function signature(key: Buffer, id: string, timestamp: string, body: string): string {
  return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
}

export function signWebhook({ id, sentAt, body }: WebhookMessage, keys: readonly Buffer[]): WebhookHeaders {
  const timestamp = String(Math.floor(sentAt.getTime() / 1000));
  return {
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": keys.map((key) => signature(key, id, timestamp, body)).join(" "),
  };
}
