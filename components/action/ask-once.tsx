"use client";

import { useState, type ReactNode } from "react";
import type { ActionCard } from "@/lib/actions/card";
import { Button } from "../ui/button";
import { useHydrated } from "../ui/use-hydrated";
import { useTimeLeft } from "./countdown";
import { DecisionSheet, type PendingDecision } from "./decision-sheet";

const LABELS = {
  install: "Allow such installs this session…",
  write: "Allow writes there this session…",
};

/** Offers the same kind of call for the rest of the session. In a list it stays, so that the card keeps its height. */
export function AskOnce({ card, alone }: { card: ActionCard; alone: boolean }): ReactNode {
  const [intent, setIntent] = useState<PendingDecision>();
  const hydrated = useHydrated();
  const nonce = useTimeLeft(card) ? card.nonce : undefined;
  if (!card.sameKind) return null;
  return (
    <>
      {(nonce ?? !alone) && (
        <Button
          size="small"
          className="mt-1.5 justify-self-start"
          disabled={!hydrated || !nonce}
          onClick={() => setIntent({ decision: "approve", nonce: nonce!, allowSameKind: true })}
        >
          {LABELS[card.sameKind.kind]}
        </Button>
      )}
      {intent && <DecisionSheet card={card} intent={intent} onClose={() => setIntent(undefined)} />}
    </>
  );
}
