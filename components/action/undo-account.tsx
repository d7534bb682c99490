"use client";

import { Lock, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { ActionCard } from "@/lib/actions/card";
import { undoLabel } from "@/lib/core/undo/labels";
import { Notice } from "../ui/notice";
import { useUndoPromise } from "../undo/undo-label";

/** The label that stood beside the buttons, which are gone once it is decided. */
export function UndoAsTold({ card }: { card: ActionCard }): ReactNode {
  const { extent, label, why } = useUndoPromise(card);
  if (card.verdict !== "hold" || card.state === "held") return null;
  const Icon = extent === "none" ? Lock : Undo2;
  return (
    <p className="flex gap-2 text-muted">
      <Icon aria-hidden className="mt-0.5 size-4 shrink-0" />
      {/* Without a length on the record, the label would take that of today's policy. */}
      <span>
        Approvers were told: {card.undoAsShown?.seconds === undefined ? undoLabel({ extent, why }) : label}
      </span>
    </p>
  );
}

/** What became of the undo, where that is not what was said beforehand. */
export function UndoAfterwards({ card: { undo, undoAsShown } }: { card: ActionCard }): ReactNode {
  if (!undo?.why || (undo.extent === undoAsShown?.extent && undo.why === undoAsShown.why)) return null;
  return (
    <div className="mt-3">
      <Notice>
        <strong className="font-semibold">
          Afterwards, {undo.extent === "none" ? "it had no undo" : "only part of it could be undone"}.
        </strong>{" "}
        {undo.why}
      </Notice>
    </div>
  );
}
