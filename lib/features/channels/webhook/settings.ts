import { Refusal } from "@/lib/core/refusal";
import { parseWebhookSecrets } from "@/lib/core/webhooks/standard";
import { SYSTEM } from "@/lib/services/auth/actor";
import { lockByName, transaction } from "@/lib/services/db/client";
import { addEndpoint, dropEndpoint } from "../endpoints";

const [URLS, SECRET] = ["COUNTERSIGN_WEBHOOK_URL", "COUNTERSIGN_WEBHOOK_SECRET"];

/** Only from the environment, so that nobody can aim the console at an address from a web page. */
export function webhookUrls(): URL[] {
  return (process.env[URLS]?.match(/\S+/g) ?? []).map((text) => {
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (url && ["http:", "https:"].includes(url.protocol) && !url.username && !url.password) return url;
    throw new Refusal(
      "invalid",
      `${URLS} must be http or https addresses, with spaces between and no password.`,
    );
  });
}

export function webhookKeys(): Buffer[] {
  return parseWebhookSecrets(process.env[SECRET] ?? "", SECRET);
}

/** Makes the webhooks' endpoints those of this replica's settings. */
export async function registerWebhooks(): Promise<void> {
  const urls = webhookUrls();
  if (urls.length > 0) webhookKeys();
  await transaction(async (tx) => {
    await lockByName(tx, "webhooks");
    const kept: string[] = [];
    // A path can be a secret, so only the host is shown.
    for (const { href, host } of urls) {
      const endpoint = { channel: "webhook", personId: null, identity: href, label: host, address: href };
      kept.push((await addEndpoint(tx, SYSTEM, endpoint)).id);
    }
    const where = { channel: "webhook", liveKey: { not: null }, id: { notIn: kept } };
    for (const endpoint of await tx.endpoint.findMany({ where })) await dropEndpoint(tx, SYSTEM, endpoint);
  });
}
