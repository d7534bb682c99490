"use server";

import { personAction } from "@/app/_server/attempt";
import { exportIncident } from "@/lib/features/incidents/export";
import { openIncident, setIncidentStart } from "@/lib/features/incidents/open";
import { liftSteps, quarantineSkill, retryStep } from "@/lib/features/incidents/quarantine";
import { closeIncident, recordReview, type Review } from "@/lib/features/incidents/review";
import { previewRollback, rollBack, type RollbackChoice } from "@/lib/features/incidents/roll-back";

export const open = personAction((person, versionId: string) => openIncident(person, { versionId }));

export const quarantine = personAction((person, id: string) => quarantineSkill(person, { id }));

export const retry = personAction((person, id: string, stepId: string) => retryStep(person, { id, stepId }));

export const setStart = personAction((person, id: string, changeId: string) =>
  setIncidentStart(person, { id, changeId }),
);

export const showRollback = personAction((person, choice: RollbackChoice) => previewRollback(person, choice));

export const restoreSkill = personAction((person, choice: RollbackChoice, shown: string) =>
  rollBack(person, { ...choice, shown }),
);

export const review = personAction((person, input: Review) => recordReview(person, input));

export const lift = personAction((person, id: string, stepIds: string[]) =>
  liftSteps(person, { id, stepIds }),
);

export const close = personAction((person, id: string) => closeIncident(person, { id }));

export const exportRecord = personAction(exportIncident);
