"use client";

import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { undo } from "@/app/_actions/undo";
import type { ActionCard } from "@/lib/actions/card";
import { useConsole, useNow } from "../live/console-provider";
import { useRead } from "../live/queries";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { countdown } from "../ui/format";
import { ErrorNotice } from "../ui/notice";
import { Sheet } from "../ui/sheet";
import { useDelayed } from "../ui/use-delayed";
import { DifferenceList } from "./differences";

/** It appears where Approve was, so a second tap meant for that must not reach it. */
const SETTLE_MS = 800;

type Undoable = Pick<ActionCard, "id" | "kind" | "state" | "undoUntil">;

/** Zero unless this person can undo the action now. */
export function useUndoTimeLeft({ kind, state, undoUntil }: Undoable): number {
  const now = useNow();
  const allowed = useConsole().may(kind === "tool_call" ? "decide" : "secure");
  if (!allowed || !undoUntil || (state !== "settled" && state !== "failed")) return 0;
  return Math.max(0, Date.parse(undoUntil) - now);
}

function Trigger({
  left,
  ...props
}: {
  left: number;
  size: "small" | "thumb";
  disabled: boolean;
  onClick(): void;
}): ReactNode {
  const settled = useDelayed(true, SETTLE_MS, false);
  return (
    <Button {...props} aria-label="Undo" className="relative" disabled={props.disabled || !settled}>
      <Undo2 aria-hidden />
      Undo
      <span className="text-xs font-normal text-muted tabular-nums">{countdown(left)}</span>
    </Button>
  );
}

/** Undo with its countdown. Nothing unless this person can undo the action now. If it stops, a sheet says why. */
export function UndoButton({
  action,
  size = "small",
}: {
  action: Undoable;
  size?: "small" | "thumb";
}): ReactNode {
  const left = useUndoTimeLeft(action);
  const undoing = useAct(undo);
  const { data: attempt } = useRead(
    "undoAttempt",
    { id: undoing.value! },
    { enabled: (query) => undoing.value !== undefined && query.state.data?.status !== "done" },
  );
  const stopped = attempt?.status === "conflict" || attempt?.status === "failed" ? attempt : undefined;
  const problem = undoing.error ?? stopped?.reason;
  return (
    <>
      {left > 0 && (
        <Trigger left={left} size={size} disabled={undoing.pending} onClick={() => undoing.run(action.id)} />
      )}
      {problem && (
        <Sheet title="The undo stopped" wide={Boolean(stopped?.differences)} onClose={undoing.reset}>
          <ErrorNotice message={problem} />
          {stopped?.differences && <DifferenceList differences={stopped.differences} />}
          <Button size="thumb" onClick={undoing.reset}>
            Back
          </Button>
        </Sheet>
      )}
    </>
  );
}
