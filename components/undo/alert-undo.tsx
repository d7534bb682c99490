"use client";

import type { ReactNode } from "react";
import type { AlertRow } from "@/lib/features/alerts/list";
import { StateBadge } from "../action/state";
import { UndoButton } from "./undo-button";

/** On an alert about lost work: Undo, and then what came of it. */
export function AlertUndo({ action }: { action: AlertRow["undoable"] }): ReactNode {
  if (!action) return null;
  return (
    <>
      {(action.state === "reversing" || action.state === "undone") && <StateBadge {...action} />}
      <UndoButton action={action} />
    </>
  );
}
