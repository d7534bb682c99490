"use client";

import type { ReactNode } from "react";
import type { Rollback } from "@/lib/features/history/rollbacks";
import { useLive } from "../live/queries";
import { BackLink } from "../ui/back-link";
import { Notice } from "../ui/notice";
import { Section } from "../ui/page";
import { ExactTime } from "../ui/time";
import { DifferenceList } from "../undo/differences";
import { ActionRow } from "./action-row";
import { FactList, type Fact } from "./fact-list";
import { RollbackBadge, RollbackItems } from "./rollback-row";
import { SessionLink } from "./session-link";

const COMPARISONS: Partial<Record<Rollback["status"], string>> = {
  done: "The undo put back what was there before.",
  conflict: "Something was no longer as the action left it, so the undo touched nothing.",
};

function factsOf({ id, person, note, createdAt, endedAt, walkedSession, agent }: Rollback): Fact[] {
  return [
    ["Who", person],
    ["Why", note ? `“${note}”` : "No reason was given"],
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
  const { status, reason, notUndone, differences, otherAttempts } = rollback;
  return (
    <>
      <BackLink href="/history/rollbacks">Rollbacks</BackLink>
      <div className="panel grid grid-cols-1 gap-3 p-4">
        <div className="flex">
          <RollbackBadge rollback={rollback} />
        </div>
        <h1 className="text-lg leading-snug font-semibold tracking-tight">Undo of “{rollback.headline}”</h1>
        {reason && (
          <Notice tone={status === "done" ? "neutral" : status === "failed" ? "danger" : "warn"}>
            {reason}
          </Notice>
        )}
        <FactList facts={factsOf(rollback)} className="" />
      </div>
      {notUndone && (
        <Section title="What could not be undone">
          <Notice tone="warn">{notUndone}</Notice>
        </Section>
      )}
      <Section title="The action">
        <div className="panel overflow-hidden">
          <ActionRow row={rollback.action} />
        </div>
      </Section>
      <Section title="Before and after the action" lead={COMPARISONS[status]}>
        {differences ? (
          <DifferenceList differences={differences} />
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
