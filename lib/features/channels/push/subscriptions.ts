import { browserName } from "@/lib/core/push/browser-name";
import { isPushService, pushAddressSchema, subscriptionSchema } from "@/lib/core/push/subscription";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { requireAbility, requireDecider, type Actor } from "@/lib/services/auth/actor";
import { db, transaction } from "@/lib/services/db/client";
import type { Endpoint } from "@/lib/services/db/generated/client";
import { addEndpoint, dropEndpoint, endpointKey } from "../endpoints";
import { listedPushOrigins, PUSH_ORIGINS } from "./settings";
import { vapidPublicKey } from "./vapid";

export interface PushStanding {
  publicKey: string;
  /** Set if this browser's subscription is this person's. */
  endpointId: string | null;
}

async function endpointAt(actor: Actor, address: unknown): Promise<Endpoint | null> {
  requireAbility(actor, "read");
  if (!address) return null;
  const liveKey = endpointKey("push", parseOrRefuse(pushAddressSchema, address));
  return db().endpoint.findUnique({ where: { liveKey } });
}

export async function readPushStanding(actor: Actor, address: unknown): Promise<PushStanding> {
  const endpoint = await endpointAt(actor, address);
  return { publicKey: vapidPublicKey(), endpointId: endpoint?.personId === actor.id ? endpoint.id : null };
}

/** Returns the endpoint's id. */
export async function subscribeBrowser(actor: Actor, input: unknown, userAgent: string): Promise<string> {
  requireDecider(actor);
  const address = parseOrRefuse(subscriptionSchema, input);
  if (!isPushService(address.endpoint, listedPushOrigins())) {
    throw new Refusal(
      "invalid",
      `This browser's push service, ${new URL(address.endpoint).origin}, is not one that the console knows. The operator can add it to ${PUSH_ORIGINS}.`,
    );
  }
  const { id } = await transaction((tx) =>
    addEndpoint(tx, actor, {
      channel: "push",
      personId: actor.id,
      identity: address.endpoint,
      label: browserName(userAgent),
      address,
    }),
  );
  return id;
}

/** Only the browser knows its address, so whoever sits at it may stop its pushes, even an earlier person's. */
export async function unsubscribeBrowser(actor: Actor, address: unknown): Promise<void> {
  const endpoint = await endpointAt(actor, address);
  if (endpoint) await transaction((tx) => dropEndpoint(tx, actor, endpoint));
}
