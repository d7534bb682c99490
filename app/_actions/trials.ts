"use server";

import { asPerson, type Attempt } from "@/app/_server/attempt";
import { requestTrial } from "@/lib/features/trials/request";

export async function tryStaged(actionId: string): Promise<Attempt<{ id: string }>> {
  return asPerson((person) => requestTrial(person, actionId));
}
