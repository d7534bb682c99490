"use server";

import { asPerson, type Attempt } from "@/app/_server/attempt";
import type { LinkCode } from "@/lib/core/api/devices";
import { createLinkCode, isCodeWaiting } from "@/lib/features/channels/whatsapp/link";

export async function getWhatsAppCode(): Promise<Attempt<LinkCode>> {
  return asPerson(createLinkCode);
}

export async function isWhatsAppCodeUnused(): Promise<Attempt<boolean>> {
  return asPerson(isCodeWaiting);
}
