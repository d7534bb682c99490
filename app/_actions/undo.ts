"use server";

import { personAction } from "@/app/_server/attempt";
import { compareWithNow } from "@/lib/features/undo/read";
import { startSessionUndo } from "@/lib/features/undo/session";
import { startUndo } from "@/lib/features/undo/start";
import { previewRestore, restoreVersion, type VersionChoice } from "@/lib/features/versions/restore";

export const undo = personAction((person, actionId: string, reason?: string) =>
  startUndo(person, actionId, { reason }),
);

export const undoSession = personAction((person, agent: string, session: string, reason?: string) =>
  startSessionUndo(person, { agent, session, reason }),
);

export const compare = personAction(compareWithNow);

export const showRestore = personAction((person, choice: VersionChoice) => previewRestore(person, choice));

export const restore = personAction((person, choice: VersionChoice, current: string | null) =>
  restoreVersion(person, { ...choice, current }),
);
