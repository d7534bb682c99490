"use server";

import { headers } from "next/headers";
import { asPerson, type Attempt, personAction } from "@/app/_server/attempt";
import {
  readPushStanding,
  subscribeBrowser,
  unsubscribeBrowser,
} from "@/lib/features/channels/push/subscriptions";

export const pushStanding = personAction(readPushStanding);

export async function subscribe(subscription: unknown): Promise<Attempt<string>> {
  const userAgent = (await headers()).get("user-agent") ?? "";
  return asPerson((person) => subscribeBrowser(person, subscription, userAgent));
}

export const unsubscribe = personAction(unsubscribeBrowser);
