"use client";

import type { ReactNode } from "react";
import { compare } from "@/app/_actions/undo";
import type { ActionCard } from "@/lib/actions/card";
import { useRead } from "../live/queries";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { ErrorNotice, Notice } from "../ui/notice";
import { Section } from "../ui/page";
import { DifferenceList } from "./differences";
import { useUndoTimeLeft } from "./undo-button";

/** What an action changed, which is what an undo puts back, and whatever stood in the way of one. */
export function Changes({ card }: { card: ActionCard }): ReactNode {
  const isOpen = useUndoTimeLeft(card) > 0;
  const comparing = useAct(compare);
  const { data } = useRead("changes", { id: card.id }, { enabled: card.undoUntil !== null });
  const compared = isOpen ? comparing.value : undefined;
  const differences = compared ?? data?.latest?.differences ?? data?.differences;
  if (!differences) return null;
  return (
    <Section
      title={
        card.state === "undone" ? "What was put back" : isOpen ? "What Undo puts back" : "What it changed"
      }
      action={
        isOpen && (
          <Button size="small" disabled={comparing.pending} onClick={() => comparing.run(card.id)}>
            Compare with now
          </Button>
        )
      }
    >
      <ErrorNotice message={comparing.error} />
      {compared && (
        <Notice tone={compared.conflicts > 0 ? "warn" : "good"}>
          {compared.conflicts > 0
            ? "Something has changed since, so an undo would stop and touch nothing."
            : "Nothing has changed since, so it can be put back."}
        </Notice>
      )}
      <DifferenceList differences={differences} />
    </Section>
  );
}
