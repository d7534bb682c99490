"use server";

import { personAction } from "@/app/_server/attempt";
import { revealWebhookSecret } from "@/lib/features/hermes-events/webhook-secret";

export const webhookSetup = personAction((person, agent: string, replace: boolean) =>
  revealWebhookSecret(person, { agent, replace }),
);
