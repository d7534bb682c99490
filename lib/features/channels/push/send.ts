import { encrypt } from "web-push";
import { isPushService, type Subscription } from "@/lib/core/push/subscription";
import { databaseNow } from "@/lib/services/db/client";
import { keyedHash } from "@/lib/services/keys";
import type { Channel, Message, Sending } from "../channel";
import { noticeOf } from "./notice";
import { listedPushOrigins, PUSH_ORIGINS } from "./settings";
import { vapidAuthorization } from "./vapid";

const KEPT_SECONDS = { update: 15 * 60, test: 60 };
const LONGEST_WAIT_SECONDS = 3600;

/** How long the service may keep it for a phone that is off. A request is worthless after its deadline. */
async function secondsToLive(message: Message): Promise<number> {
  if (message.kind === "update" || message.kind === "test") return KEPT_SECONDS[message.kind];
  const cards = message.kind === "burst" ? message.cards : [message.card];
  const deadline = Math.max(...cards.map(({ expiresAt }) => Date.parse(expiresAt!)));
  return Math.max(0, Math.floor((deadline - (await databaseNow()).getTime()) / 1000));
}

/** `Retry-After` is a number of seconds or a date. */
function secondsToWait(header: string | null): number | undefined {
  if (!header) return undefined;
  const seconds = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return seconds > 0 ? Math.min(Math.ceil(seconds), LONGEST_WAIT_SECONDS) : undefined;
}

function sendingOf({ ok, status, headers }: Response): Sending {
  if (ok) return { status: "sent" };
  if (status === 404 || status === 410)
    return { status: "gone", cause: "The browser's subscription has ended. Turn push on again there." };
  const cause = `The push service answered HTTP ${status}.`;
  if (status === 408 || status === 429 || status >= 500)
    return { status: "retry", cause, afterSeconds: secondsToWait(headers.get("retry-after")) };
  if (status === 401 || status === 403)
    return { status: "failed", cause: `${cause} Check the console's clock and public address.` };
  return { status: "failed", cause };
}

export const pushChannel: Channel<Subscription> = {
  name: "push",
  label: "Push",
  missing: () => undefined,

  async send({ address: { endpoint, keys } }, message, signal) {
    const { origin } = new URL(endpoint);
    if (!isPushService(endpoint, listedPushOrigins()))
      return { status: "failed", cause: `${origin} is no longer in ${PUSH_ORIGINS}.` };
    const notice = noticeOf(message);
    const { cipherText } = encrypt(keys.p256dh, keys.auth, JSON.stringify(notice), "aes128gcm");
    const response = await fetch(endpoint, {
      method: "POST",
      headers: {
        authorization: vapidAuthorization(origin),
        "content-encoding": "aes128gcm",
        "content-type": "application/octet-stream",
        ttl: String(await secondsToLive(message)),
        urgency: notice.quiet ? "normal" : "high",
        // The service swaps a request that it still holds for the news of its decision.
        topic: keyedHash("check", `push topic ${notice.tag}`).slice(0, 32),
      },
      body: new Uint8Array(cipherText),
      redirect: "manual",
      signal,
    });
    await response.body?.cancel();
    return sendingOf(response);
  },
};
