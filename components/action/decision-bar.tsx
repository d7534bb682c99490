"use client";

import clsx from "clsx";
import { Check, Fingerprint, Undo2, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { decide } from "@/app/_actions/gate";
import type { ActionCard } from "@/lib/actions/card";
import { summary, undoneSummary } from "@/lib/core/gate/summary";
import { useAct } from "../live/use-act";
import { TONES } from "../ui/badge";
import { Button } from "../ui/button";
import { ButtonLink } from "../ui/link";
import { ErrorNotice } from "../ui/notice";
import { Sheet } from "../ui/sheet";
import { useHydrated } from "../ui/use-hydrated";
import { RedoButton, UndoButton, useUndoTimeLeft } from "../undo/undo-button";
import { UndoLabel, useUndoPromise } from "../undo/undo-label";
import { useTimeLeft } from "./countdown";
import { DecisionSheet, type PendingDecision } from "./decision-sheet";
import { DISCREPANCY_LOOK, STATE_LOOKS } from "./state";

function DecisionSummary({ card }: { card: ActionCard }): ReactNode {
  // A tick beside "Not undone" would read as the undo's.
  const undoStopped = card.state === "settled" && Boolean(card.undoUntil && card.reason);
  const look = undoStopped ? ({ icon: Undo2, tone: "warn" } as const) : STATE_LOOKS[card.state];
  const { icon: Icon, tone } = card.discrepancy ? DISCREPANCY_LOOK : look;
  const waiting = card.nonce
    ? "Time is up. Checking with the console…"
    : card.routedTo
      ? `Waiting for ${card.routedTo}.`
      : "Waiting for a decision. Your role cannot decide this.";
  const isOpen = useUndoTimeLeft(card) > 0;
  const lostUndo =
    card.undoAsShown?.extent !== "none" && card.undo?.extent === "none" && card.verdict === "hold";
  let text = card.state === "held" ? waiting : summary(card);
  // Beside a button, a phone has no room for the decision too, and would cut off what stays.
  if (card.state === "undone" && (isOpen || card.redo))
    return (
      <p className="line-clamp-4 md:line-clamp-3">
        {card.reason} {undoneSummary(card.undo)}
      </p>
    );
  if (isOpen && !card.reason) {
    return (
      <>
        <p className="line-clamp-2 text-xs text-muted md:line-clamp-1">{text}</p>
        <p className="line-clamp-3 md:line-clamp-2">{card.restores}</p>
      </>
    );
  }
  if (lostUndo) text = `${text} It turned out to have no undo.`;
  return (
    <div className="flex w-full items-center gap-3">
      <span
        className={clsx(
          "grid size-8 shrink-0 place-items-center rounded-full",
          isOpen && "max-sm:hidden",
          TONES[tone],
        )}
      >
        <Icon aria-hidden className="size-4" />
      </span>
      <p className="line-clamp-4 md:line-clamp-3">{text}</p>
    </div>
  );
}

/** Its height is the same in every state, so that a card being decided moves none of the cards below it. */
export function DecisionBar({
  card,
  sticky = false,
  approvable = true,
  alone = false,
}: {
  card: ActionCard;
  sticky?: boolean;
  approvable?: boolean;
  /** It is on the action's own page. */
  alone?: boolean;
}): ReactNode {
  const [intent, setIntent] = useState<PendingDecision>();
  const hydrated = useHydrated();
  const nonce = useTimeLeft(card) ? card.nonce : undefined;
  const approving = useAct(decide);
  // What can be wholly undone takes one tap. A staged write changes the agent itself, so it always takes two.
  const isOneTap = useUndoPromise(card).extent === "full" && card.kind === "tool_call";
  const approve = (intent: PendingDecision): void =>
    isOneTap ? approving.run(card.id, { ...intent, reason: undefined }) : setIntent(intent);

  return (
    <div
      className={clsx(
        "rounded-b-xl border-t bg-surface px-4",
        nonce && sticky && "sticky bottom-(--tab-bar)",
      )}
    >
      <div className="flex h-24 flex-col justify-center gap-2 md:h-16 md:flex-row md:items-center md:justify-between">
        {nonce && (
          <>
            <p className="flex items-center justify-between gap-4 text-xs">
              {approvable && <UndoLabel card={card} />}
              <span
                title="The fingerprint of your one-time nonce for this action"
                className="flex items-center gap-1.5 font-mono text-muted"
              >
                <Fingerprint role="img" aria-label="Fingerprint" className="size-3.5" />
                {card.fingerprint}
              </span>
            </p>
            <div className="grid grid-cols-2 gap-2 md:w-72">
              <Button
                size="thumb"
                disabled={!hydrated}
                onClick={() => setIntent({ decision: "reject", nonce })}
              >
                <X aria-hidden className="text-danger" />
                Reject
              </Button>
              {card.tooLongForList ? (
                <ButtonLink href={`/actions/${card.id}`} size="thumb">
                  Open to read
                </ButtonLink>
              ) : (
                <Button
                  size="thumb"
                  disabled={!hydrated || !approvable || approving.pending}
                  onClick={() => approve({ decision: "approve", nonce })}
                >
                  <Check aria-hidden className="text-good" />
                  Approve
                </Button>
              )}
            </div>
          </>
        )}
        <div className={nonce ? "sr-only" : "flex w-full items-center gap-3"}>
          <div role="status" className="min-w-0 grow">
            {!nonce && <DecisionSummary card={card} />}
          </div>
          <UndoButton action={card} size="thumb" besideTicks={alone} />
          {/* A phone has room for one button, and in a list the way to what stayed comes first. */}
          {(alone || !card.undo?.byTick) && <RedoButton kind={card.kind} offer={card.redo} size="thumb" />}
        </div>
      </div>
      {approving.error && (
        <Sheet title="Not approved" onClose={approving.reset}>
          <ErrorNotice message={approving.error} />
          <Button size="thumb" onClick={approving.reset}>
            Back
          </Button>
        </Sheet>
      )}
      {intent && <DecisionSheet card={card} intent={intent} onClose={() => setIntent(undefined)} />}
    </div>
  );
}
