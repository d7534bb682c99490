"use server";

import { personAction } from "@/app/_server/attempt";
import { createLinkCode, isCodeWaiting } from "@/lib/features/channels/chat/link";
import { removeEndpoint } from "@/lib/features/channels/endpoints";
import { chatNamed } from "@/lib/features/channels/registry";
import { sendTest } from "@/lib/features/channels/send-test";
import { checkPublicAddress } from "@/lib/features/settings/public-address";

export const getLinkCode = personAction((person, chat: string) => createLinkCode(person, chatNamed(chat)));

export const isLinkCodeUnused = personAction((person, chat: string) =>
  isCodeWaiting(person, chatNamed(chat)),
);

export const testEndpoint = personAction((person, id: string) => sendTest(person, id).then(() => true));

export const unlinkEndpoint = personAction(removeEndpoint);

export const checkAddress = personAction(checkPublicAddress);
