"use client";

import { Undo2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { undoSession } from "@/app/_actions/undo";
import { countOf } from "@/lib/core/text/words";
import type { SessionUndo } from "@/lib/features/undo/session";
import { ActButton } from "../live/act-button";
import { useRead } from "../live/queries";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { Field, Form } from "../ui/form";
import { TextLink } from "../ui/link";
import { Notice } from "../ui/notice";
import { Sheet } from "../ui/sheet";

interface Session {
  agent: string;
  session: string;
}

function describeWhatStays({ staying, byTick }: Pick<SessionUndo, "staying" | "byTick">): string {
  const lasting = staying > 0 && `${countOf(staying, "other change")} cannot be undone, and will stay.`;
  const unticked =
    byTick > 0 &&
    `${countOf(byTick, "change")} that may be someone else’s will stay, unless ticked on an action’s page.`;
  return [lasting, unticked].filter(Boolean).join(" ");
}

function Progress({ walk: { latest, total, staying, byTick } }: { walk: SessionUndo }): ReactNode {
  if (!latest || latest.status === "running")
    return <Notice tone="info">Undoing “{latest?.headline}”…</Notice>;
  if (latest.status === "done")
    return (
      <Notice tone={staying + byTick > 0 ? "warn" : "good"}>
        {staying + byTick > 0 ? "Partly undone." : "Undone."} {describeWhatStays({ staying, byTick })}{" "}
        {total > 0 && `${countOf(total, "newer change")} came meanwhile.`}
      </Notice>
    );
  return (
    <Notice tone="warn">
      It stopped at <TextLink href={`/actions/${latest.actionId}`}>{latest.headline}</TextLink>, and left the
      older changes as they are. {latest.reason}
    </Notice>
  );
}

function UndoSessionSheet({
  agent,
  session,
  walk,
  onClose,
}: Session & { walk: SessionUndo; onClose(): void }): ReactNode {
  const undoing = useAct(undoSession);
  const { changes, total } = walk;
  return (
    <Sheet title="Undo this session’s changes?" onClose={onClose}>
      {undoing.value ? (
        <>
          <Progress walk={walk} />
          <Button size="thumb" onClick={onClose}>
            Back
          </Button>
        </>
      ) : (
        <>
          <p className="text-muted">
            They are undone in this order, newest first, up to the first that something else has changed
            since. {describeWhatStays(walk)}
          </p>
          <ol tabIndex={0} aria-label="Changes" className="panel max-h-64 divide-y overflow-y-auto">
            {changes.map(({ id, headline, restores, why }) => (
              <li key={id} className="px-3 py-2">
                {headline}
                <span className="block text-xs text-muted">
                  {restores} {why}
                </span>
              </li>
            ))}
            {total > changes.length && (
              <li className="px-3 py-2 text-muted">And {total - changes.length} more.</li>
            )}
          </ol>
          <Form onSubmit={({ reason }) => undoing.run(agent, session, reason)}>
            <Field label="Reason (optional)" name="reason" maxLength={1000} autoComplete="off" />
            <ActButton act={undoing} label={`Undo ${countOf(total, "change")}`} disabled={total === 0} />
          </Form>
        </>
      )}
    </Sheet>
  );
}

/** Nothing unless there is something that this person can undo. */
export function UndoSession({ agent, session }: Session): ReactNode {
  const [open, setOpen] = useState(false);
  const { data: walk } = useRead("sessionUndo", { agent, session });
  if (!walk) return null;
  return (
    <>
      {walk.total > 0 && (
        <Button size="small" onClick={() => setOpen(true)}>
          <Undo2 aria-hidden />
          Undo this session’s changes
        </Button>
      )}
      {open && (
        <UndoSessionSheet agent={agent} session={session} walk={walk} onClose={() => setOpen(false)} />
      )}
    </>
  );
}
