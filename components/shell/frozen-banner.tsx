"use client";

import { OctagonPause } from "lucide-react";
import { useState, type ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import type { ActiveWork } from "@/lib/features/gate/active-work";
import type { Freeze } from "@/lib/features/settings/status";
import { useConsole } from "../live/console-provider";
import { useRead } from "../live/queries";
import { Badge } from "../ui/badge";
import { Link, TextLink } from "../ui/link";
import { Sheet } from "../ui/sheet";
import { RelativeTime } from "../ui/time";

function Frozen({ who, freeze: { by, at, reason } }: { who: string; freeze: Freeze }): ReactNode {
  return (
    <p>
      <strong className="font-semibold">Frozen: {who} act.</strong> {by} froze it <RelativeTime at={at} />
      {reason ? `: “${reason}”` : "."}
    </p>
  );
}

function WorkSheet({ work, onClose }: { work: ActiveWork[]; onClose(): void }): ReactNode {
  return (
    <Sheet title="Still active" onClose={onClose}>
      <p className="text-muted">
        A freeze blocks the next call, and stops no process. To end one of these, stop it on the agent’s
        machine.
      </p>
      <ul className="panel divide-y">
        {work.map(({ actionId, headline, agent, session, context, running, at }) => (
          <li key={actionId} className="flex items-start justify-between gap-3 px-3 py-2">
            <span className="min-w-0">
              <TextLink href={`/actions/${actionId}`} onClick={onClose}>
                {headline}
              </TextLink>
              <span className="block text-xs text-muted">
                {[agent, context === "cron" && "scheduled job", session].filter(Boolean).join(" · ")} ·{" "}
                {running ? "asked" : "last call"} <RelativeTime at={at} />
              </span>
            </span>
            <Badge tone={running ? "danger" : "warn"}>{running ? "Running" : "Not ended"}</Badge>
          </li>
        ))}
        {work.length === 0 && <li className="px-3 py-2 text-muted">Nothing is active any more.</li>}
      </ul>
    </Sheet>
  );
}

function StillActive(): ReactNode {
  const [open, setOpen] = useState(false);
  const { data: work } = useRead("activeWork");
  return (
    <>
      {work?.length ? (
        <button
          type="button"
          className="min-h-6 justify-self-start font-medium underline underline-offset-2"
          onClick={() => setOpen(true)}
        >
          {countOf(work.length, "run")} still active
        </button>
      ) : (
        <p className="min-h-6">
          {work ? "Nothing is known to be still running." : "Looking for what still runs…"}
        </p>
      )}
      {open && <WorkSheet work={work ?? []} onClose={() => setOpen(false)} />}
    </>
  );
}

export function FrozenBanner(): ReactNode {
  const { frozen, frozenAgents, restoredFrom } = useConsole().status;
  if (!frozen && frozenAgents.length === 0) return null;
  return (
    <div className="mb-3 flex gap-2 rounded-lg bg-danger-soft px-3 py-2 text-danger">
      <OctagonPause aria-hidden className="mt-0.5 size-4 shrink-0" />
      <div className="grid min-w-0 grid-cols-1 gap-1">
        <div role="status">
          {restoredFrom && (
            <p>
              <strong className="font-semibold">Restored from a backup.</strong> No agent can act, and only
              admins can get in, until you{" "}
              <Link href="/settings/access" className="font-medium underline underline-offset-2">
                confirm who has access
              </Link>
              .
            </p>
          )}
          {frozen?.by && <Frozen who="no agent can" freeze={frozen} />}
          {frozenAgents.map((agent) => (
            <Frozen key={agent.id} who={`${agent.name} cannot`} freeze={agent} />
          ))}
        </div>
        <StillActive />
      </div>
    </div>
  );
}
