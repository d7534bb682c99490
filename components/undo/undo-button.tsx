"use client";

import { ListChecks, Redo2, Undo2, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { redo, undo } from "@/app/_actions/undo";
import type { ActionCard } from "@/lib/actions/card";
import type { ActionKind } from "@/lib/core/gate/lifecycle";
import { useConsole, useNow } from "../live/console-provider";
import { useRead } from "../live/queries";
import { useAct, type Act } from "../live/use-act";
import { Button } from "../ui/button";
import { countdown } from "../ui/format";
import { ButtonLink } from "../ui/link";
import { ErrorNotice } from "../ui/notice";
import { Sheet } from "../ui/sheet";
import { useDelayed } from "../ui/use-delayed";
import { DifferenceList } from "./differences";

/** It appears where Approve or Undo was, so a second tap meant for that must not reach it. */
const SETTLE_MS = 800;

type Undoable = Pick<ActionCard, "id" | "kind" | "state" | "undoUntil" | "undo">;
type Size = "small" | "thumb";

function useTimeLeft(kind: ActionKind, until: string | null | undefined): number {
  const now = useNow();
  const allowed = useConsole().may(kind === "tool_call" ? "decide" : "secure");
  return allowed && until ? Math.max(0, Date.parse(until) - now) : 0;
}

/** Zero unless this person can undo the action now, or what has stayed of it. */
export function useUndoTimeLeft({ kind, state, undoUntil, undo }: Undoable): number {
  const isOpen = state === "settled" || state === "failed" || (state === "undone" && Boolean(undo?.byTick));
  return useTimeLeft(kind, isOpen ? undoUntil : null);
}

interface TriggerProps {
  label: string;
  icon: LucideIcon;
  left: number;
  size: Size;
  disabled: boolean;
  onClick(): void;
}

function Trigger({ label, icon: Icon, left, ...props }: TriggerProps): ReactNode {
  const settled = useDelayed(true, SETTLE_MS, false);
  return (
    <Button {...props} aria-label={label} className="relative" disabled={props.disabled || !settled}>
      <Icon aria-hidden />
      {label}
      <span className="text-xs font-normal text-muted tabular-nums">{countdown(left)}</span>
    </Button>
  );
}

/** Follows the attempt that an act started, and says why if it stops. */
export function IfStopped({ act }: { act: Pick<Act<[], string>, "value" | "error" | "reset"> }): ReactNode {
  const { data: attempt } = useRead(
    "undoAttempt",
    { id: act.value! },
    { enabled: (query) => act.value !== undefined && query.state.data?.status !== "done" },
  );
  const stopped = attempt?.status === "conflict" || attempt?.status === "failed" ? attempt : undefined;
  const problem = act.error ?? stopped?.reason;
  if (!problem) return null;
  return (
    <Sheet title="The undo stopped" wide={Boolean(stopped?.differences)} onClose={act.reset}>
      <ErrorNotice message={problem} />
      {stopped?.differences && (
        <DifferenceList differences={stopped.differences} by={stopped.reverses ? "undo" : "action"} />
      )}
      <Button size="thumb" onClick={act.reset}>
        Back
      </Button>
    </Sheet>
  );
}

/** One click, with its countdown, or a way to the tick boxes. Nothing unless this person can undo the action now. */
export function UndoButton({
  action,
  size = "small",
  besideTicks = false,
}: {
  action: Undoable;
  size?: Size;
  besideTicks?: boolean;
}): ReactNode {
  const left = useUndoTimeLeft(action);
  const undoing = useAct(undo);
  const needsTicks = action.state === "undone" || action.undo?.onlyByTick;
  return (
    <>
      {left > 0 && !needsTicks && (
        <Trigger
          label="Undo"
          icon={Undo2}
          left={left}
          size={size}
          disabled={undoing.pending}
          onClick={() => undoing.run(action.id)}
        />
      )}
      {left > 0 && needsTicks && !besideTicks && (
        <ButtonLink
          href={`/actions/${action.id}#changes`}
          size={size}
          className="relative shrink-0"
          aria-label="Choose what to undo"
        >
          <ListChecks aria-hidden />
          Choose
        </ButtonLink>
      )}
      <IfStopped act={undoing} />
    </>
  );
}

/** Takes an undo back. Nothing unless this person can do that now. */
export function RedoButton({
  kind,
  offer,
  size = "small",
}: {
  kind: ActionKind;
  offer: ActionCard["redo"];
  size?: Size;
}): ReactNode {
  const left = useTimeLeft(kind, offer?.until);
  const redoing = useAct(redo);
  return (
    <>
      {offer && left > 0 && (
        <Trigger
          label="Redo"
          icon={Redo2}
          left={left}
          size={size}
          disabled={redoing.pending}
          onClick={() => redoing.run(offer.undoId)}
        />
      )}
      <IfStopped act={redoing} />
    </>
  );
}
