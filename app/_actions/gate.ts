"use server";

import { asPerson, type Attempt } from "@/app/_server/attempt";
import type { Decision } from "@/lib/core/api/actions";
import { acknowledgeAlert } from "@/lib/features/alerts/acknowledge";
import { decideAction } from "@/lib/features/gate/decide";
import { freeze, liftFreeze } from "@/lib/features/gate/freeze";
import { liftRejection } from "@/lib/features/gate/lift-rejection";
import { revealArguments } from "@/lib/features/gate/reveal";

export async function decide(id: string, decision: Decision): Promise<Attempt<void>> {
  return asPerson(async (person) => void (await decideAction(person, id, decision)));
}

export async function reveal(id: string): Promise<Attempt<{ name: string; value: string }[]>> {
  return asPerson((person) => revealArguments(person, id));
}

export async function allowAskingAgain(id: string): Promise<Attempt<void>> {
  return asPerson((person) => liftRejection(person, id));
}

export async function acknowledge(id: string): Promise<Attempt<void>> {
  return asPerson((person) => acknowledgeAlert(person, id));
}

export async function freezeAll(reason: string): Promise<Attempt<void>> {
  return asPerson((person) => freeze(person, { reason }));
}

export async function unfreeze(): Promise<Attempt<void>> {
  return asPerson(liftFreeze);
}
