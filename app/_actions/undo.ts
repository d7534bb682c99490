"use server";

import { personAction } from "@/app/_server/attempt";
import type { Ticked } from "@/lib/core/undo/types";
import { compareWithNow } from "@/lib/features/undo/read";
import { startSessionUndo } from "@/lib/features/undo/session";
import { startRedo, startUndo } from "@/lib/features/undo/start";
import { previewRestore, restoreVersion, type VersionChoice } from "@/lib/features/versions/restore";

export const undo = personAction((person, actionId: string, ticked?: Ticked) =>
  startUndo(person, actionId, { ticked }),
);

export const redo = personAction((person, undoId: string) => startRedo(person, undoId));

export const undoSession = personAction((person, agent: string, session: string, reason?: string) =>
  startSessionUndo(person, { agent, session, reason }),
);

export const compare = personAction(compareWithNow);

export const showRestore = personAction((person, choice: VersionChoice) => previewRestore(person, choice));

export const restore = personAction((person, choice: VersionChoice, current: string | null) =>
  restoreVersion(person, { ...choice, current }),
);
