"use client";

import { Lock, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { ActionCard } from "@/lib/actions/card";
import { countOf } from "@/lib/core/text/words";
import { coversWorkspace, undoLabel } from "@/lib/core/undo/labels";
import type { UndoExtent } from "@/lib/core/undo/types";
import { useConsole } from "../live/console-provider";

function duration(seconds: number): string {
  if (seconds % 3600 === 0) return countOf(seconds / 3600, "hour");
  return seconds % 60 === 0 ? countOf(seconds / 60, "minute") : countOf(seconds, "second");
}

/** What a person is told before deciding. */
export function useUndoPromise({ undoAsShown }: ActionCard): {
  extent: UndoExtent;
  label: string;
  why?: string;
} {
  const { undoSeconds } = useConsole().status;
  const { extent: planned = "none", why, seconds = undoSeconds } = undoAsShown ?? {};
  const extent = seconds === 0 ? "none" : planned;
  return {
    extent,
    label: `${undoLabel({ extent, why })}${extent === "full" ? ` for ${duration(seconds)}` : ""}`,
    why,
  };
}

export function UndoLabel({ card }: { card: ActionCard }): ReactNode {
  const { extent, label } = useUndoPromise(card);
  return (
    <span className="flex items-center gap-1.5 font-medium">
      {extent === "none" ? (
        <Lock aria-hidden className="size-3.5" />
      ) : (
        <Undo2 aria-hidden className={`size-3.5 ${extent === "full" ? "text-good" : "text-warn"}`} />
      )}
      {label}
    </span>
  );
}

/** Why not all of it can be undone. Once the call is decided it stays as shown, whatever happens later. */
export function UndoLimit({ card }: { card: ActionCard }): ReactNode {
  const { extent, why } = card.undoAsShown ?? {};
  if (!why) return null;
  return (
    <p className="flex gap-2 text-muted">
      <Lock aria-hidden className="mt-0.5 size-4 shrink-0" />
      <span>
        {extent === "none" ? "No undo: " : !coversWorkspace({ extent, why }) && "Undo is partial: "}
        {why}
      </span>
    </p>
  );
}
