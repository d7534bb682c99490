"use server";

import { asPerson, type Attempt } from "@/app/_server/attempt";
import { liftRejection } from "@/lib/actions/lift-rejection";
import type { Decision } from "@/lib/core/api/actions";
import { acknowledgeAlert } from "@/lib/features/alerts/acknowledge";
import { recordDecision } from "@/lib/features/gate/decide";
import { freeze, liftFreeze } from "@/lib/features/gate/freeze";
import { revealArguments } from "@/lib/features/gate/reveal";
import { rejectWrites, type WritesToReject } from "@/lib/features/staged/reject-many";
import { revealStagedFiles, type StagedFiles } from "@/lib/features/staged/review";

export async function decide(id: string, decision: Decision): Promise<Attempt<void>> {
  return asPerson((person) => recordDecision(person, id, decision));
}

export async function reveal(id: string): Promise<Attempt<{ name: string; value: string }[]>> {
  return asPerson((person) => revealArguments(person, id));
}

export async function revealFiles(id: string): Promise<Attempt<StagedFiles>> {
  return asPerson((person) => revealStagedFiles(person, id));
}

export async function rejectMany(
  writes: WritesToReject,
): Promise<Attempt<{ rejected: number; skipped: number }>> {
  return asPerson((person) => rejectWrites(person, writes));
}

export async function allowAskingAgain(id: string): Promise<Attempt<void>> {
  return asPerson((person) => liftRejection(person, id));
}

export async function acknowledge(id: string): Promise<Attempt<void>> {
  return asPerson((person) => acknowledgeAlert(person, id));
}

/** Without an agent, every agent. */
export async function setFreeze(reason: string, agent?: string): Promise<Attempt<void>> {
  return asPerson((person) => freeze(person, { reason, agent }));
}

export async function unfreeze(agent?: string): Promise<Attempt<void>> {
  return asPerson((person) => liftFreeze(person, { agent }));
}
