"use server";

import { personAction } from "@/app/_server/attempt";
import { liftRejection } from "@/lib/actions/lift-rejection";
import type { Decision } from "@/lib/core/api/actions";
import { acknowledgeAlert } from "@/lib/features/alerts/acknowledge";
import { recordDecision } from "@/lib/features/gate/decide";
import { freeze, liftFreeze } from "@/lib/features/gate/freeze";
import { revealArguments } from "@/lib/features/gate/reveal";
import { rejectWrites, type WritesToReject } from "@/lib/features/staged/reject-many";
import { revealStagedFiles } from "@/lib/features/staged/review";

export const decide = personAction((person, id: string, decision: Decision) =>
  recordDecision(person, id, decision),
);

export const reveal = personAction(revealArguments);

export const revealFiles = personAction(revealStagedFiles);

export const rejectMany = personAction((person, writes: WritesToReject) => rejectWrites(person, writes));

export const allowAskingAgain = personAction(liftRejection);

export const acknowledge = personAction(acknowledgeAlert);

/** Without an agent, every agent. */
export const setFreeze = personAction((person, reason: string, agent?: string) =>
  freeze(person, { reason, agent }),
);

export const unfreeze = personAction((person, agent?: string) => liftFreeze(person, { agent }));
