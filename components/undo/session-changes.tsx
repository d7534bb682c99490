"use client";

import type { ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import { describeFiles } from "@/lib/core/undo/net-changes";
import type { SessionChanges as Changes } from "@/lib/features/undo/session-files";
import { useRead } from "../live/queries";
import { Disclosure } from "../ui/disclosure";
import { TextLink } from "../ui/link";
import { Section } from "../ui/page";
import { BeforeAndAfter, DifferenceName, KindBadge } from "./differences";

function describeLeftOut({ unlisted, leftOut: { undone, unseen, removed, older } }: Changes): string {
  const notes = [
    unlisted > 0 && `${countOf(unlisted, "more change")} not listed or counted.`,
    undone > 0 && `What was undone of ${countOf(undone, "action")} is left out.`,
    unseen > 0 && `What ${countOf(unseen, "action")} changed was not seen.`,
    removed > 0 && `Retention has removed the changes of ${countOf(removed, "action")}.`,
    older > 0 && `The changes of ${countOf(older, "earlier action")} are only on their own pages.`,
  ];
  return notes.filter(Boolean).join(" ");
}

/** What a session and its subagents changed, file by file. Nothing if none of its changes were read back. */
export function SessionChanges({ agent, session }: { agent: string; session: string }): ReactNode {
  const { data } = useRead("sessionChanges", { agent, session });
  if (!data || (data.changes.length === 0 && data.leftOut.undone + data.leftOut.removed === 0)) return null;
  const leftOut = describeLeftOut(data);
  return (
    <Section title="What it changed" lead={describeFiles(data.files)}>
      {data.changes.length > 0 && (
        <ul aria-label="Changes of the session" className="panel divide-y">
          {data.changes.map((change) => (
            <li key={`${change.actions[0]!.id} ${change.name}`}>
              <Disclosure
                row={
                  <>
                    <DifferenceName name={change.name} />
                    <KindBadge difference={change} />
                  </>
                }
              >
                <BeforeAndAfter difference={change} by="session" />
                <ul aria-label="Changed during" className="grid grid-cols-1 gap-1.5">
                  {change.actions.map(({ id, headline }) => (
                    <li key={id}>
                      <TextLink href={`/actions/${id}`}>{headline}</TextLink>
                    </li>
                  ))}
                </ul>
              </Disclosure>
            </li>
          ))}
        </ul>
      )}
      {leftOut && <p className="text-muted">{leftOut}</p>}
    </Section>
  );
}
