"use client";

import type { ReactNode } from "react";
import type { Rollback } from "@/lib/features/history/rollbacks";
import { useLive } from "../live/queries";
import { BackLink } from "../ui/back-link";
import { TextLink } from "../ui/link";
import { Notice } from "../ui/notice";
import { Section } from "../ui/page";
import { ExactTime } from "../ui/time";
import { DifferenceList } from "../undo/differences";
import { RedoButton } from "../undo/undo-button";
import { ActionRow } from "./action-row";
import { FactList, type Fact } from "./fact-list";
import { RollbackBadge, RollbackItems, titleOf } from "./rollback-row";
import { SessionLink } from "./session-link";

const COMPARISONS: Partial<Record<Rollback["status"], string>> = {
  done: "The undo put back what was there before.",
  conflict: "Something was no longer as the action left it, so the undo touched nothing.",
};

const REDO_COMPARISONS: typeof COMPARISONS = {
  done: "This put back what was there before the undo.",
  conflict: "Something was no longer as the undo left it, so nothing was touched.",
};

function factsOf(rollback: Rollback): Fact[] {
  const { id, person, note, createdAt, endedAt, walkedSession, agent, ticked, reversesId, reversedById } =
    rollback;
  const link = (id: string | null, label: string): ReactNode =>
    id && <TextLink href={`/history/rollbacks/${id}`}>{label}</TextLink>;
  return [
    ["Who", person],
    ["Why", note ? `“${note}”` : "No reason was given"],
    [
      "Ticked",
      ticked === "all"
        ? "Every change"
        : ticked && <code className="whitespace-pre-wrap">{ticked.join("\n")}</code>,
    ],
    ["Takes back", link(reversesId, "An earlier undo")],
    ["Taken back by", link(reversedById, "A later redo")],
    ["Started", <ExactTime key="start" at={createdAt} />],
    ["Ended", endedAt && <ExactTime key="end" at={endedAt} />],
    [
      "Part of",
      walkedSession && (
        <>
          Undoing the session <SessionLink session={walkedSession} agent={agent} />
        </>
      ),
    ],
    ["Id", <code key="id">{id}</code>],
  ];
}

function whyNoComparison({ removedByRetention, endedAt }: Rollback): string {
  if (removedByRetention) return "The comparison was removed by retention.";
  return endedAt ? "No comparison is on record for this attempt." : "This is shown when the undo ends.";
}

export function RollbackScreen({ initial }: { initial: Rollback }): ReactNode {
  const rollback = useLive("rollback", initial, { id: initial.id });
  const { status, reason, notUndone, differences, otherAttempts, id, reversesId, redoUntil } = rollback;
  const by = reversesId ? "undo" : "action";
  return (
    <>
      <BackLink href="/history/rollbacks">Rollbacks</BackLink>
      <div className="panel grid grid-cols-1 gap-3 p-4">
        <div className="flex items-center justify-between gap-3">
          <RollbackBadge rollback={rollback} />
          <RedoButton
            kind={rollback.action.kind}
            offer={redoUntil ? { undoId: id, until: redoUntil } : undefined}
          />
        </div>
        <h1 className="text-lg leading-snug font-semibold tracking-tight">{titleOf(rollback)}</h1>
        {reason && (
          <Notice tone={status === "done" ? "neutral" : status === "failed" ? "danger" : "warn"}>
            {reason}
          </Notice>
        )}
        <FactList facts={factsOf(rollback)} className="" />
      </div>
      {notUndone && (
        <Section title={rollback.isPartly ? "What was not undone" : "What was not seen"}>
          <Notice tone={rollback.isPartly ? "warn" : undefined}>{notUndone}</Notice>
        </Section>
      )}
      <Section title="The action">
        <div className="panel overflow-hidden">
          <ActionRow row={rollback.action} />
        </div>
      </Section>
      <Section
        title={`Before and after the ${by}`}
        lead={(reversesId ? REDO_COMPARISONS : COMPARISONS)[status]}
      >
        {differences ? (
          <DifferenceList differences={differences} by={by} />
        ) : (
          <Notice>{whyNoComparison(rollback)}</Notice>
        )}
      </Section>
      {otherAttempts.length > 0 && (
        <Section title="Other attempts">
          <RollbackItems rollbacks={otherAttempts} />
        </Section>
      )}
    </>
  );
}
