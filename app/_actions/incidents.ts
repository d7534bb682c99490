"use server";

import { asPerson, type Attempt } from "@/app/_server/attempt";
import type { IncidentRecord } from "@/lib/core/api/incidents";
import { exportIncident } from "@/lib/features/incidents/export";
import { openIncident, setIncidentStart } from "@/lib/features/incidents/open";
import { liftSteps, quarantineSkill, retryStep } from "@/lib/features/incidents/quarantine";
import { closeIncident, recordReview, type Review } from "@/lib/features/incidents/review";
import {
  previewRollback,
  rollBack,
  type RollbackChoice,
  type RollbackPreview,
} from "@/lib/features/incidents/roll-back";

export async function open(versionId: string): Promise<Attempt<string>> {
  return asPerson((person) => openIncident(person, { versionId }));
}

export async function quarantine(id: string): Promise<Attempt<void>> {
  return asPerson((person) => quarantineSkill(person, { id }));
}

export async function retry(id: string, stepId: string): Promise<Attempt<void>> {
  return asPerson((person) => retryStep(person, { id, stepId }));
}

export async function setStart(id: string, changeId: string): Promise<Attempt<void>> {
  return asPerson((person) => setIncidentStart(person, { id, changeId }));
}

export async function showRollback(choice: RollbackChoice): Promise<Attempt<RollbackPreview>> {
  return asPerson((person) => previewRollback(person, choice));
}

export async function restoreSkill(choice: RollbackChoice, shown: string): Promise<Attempt<void>> {
  return asPerson((person) => rollBack(person, { ...choice, shown }));
}

export async function review(input: Review): Promise<Attempt<void>> {
  return asPerson((person) => recordReview(person, input));
}

export async function lift(id: string, stepIds: string[]): Promise<Attempt<void>> {
  return asPerson((person) => liftSteps(person, { id, stepIds }));
}

export async function close(id: string): Promise<Attempt<void>> {
  return asPerson((person) => closeIncident(person, { id }));
}

export async function exportRecord(id: string): Promise<Attempt<IncidentRecord>> {
  return asPerson((person) => exportIncident(person, id));
}
