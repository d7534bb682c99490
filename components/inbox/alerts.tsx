"use client";

import { BellOff, ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { acknowledge } from "@/app/_actions/gate";
import type { AlertRow } from "@/lib/features/alerts/list";
import { useConsole } from "../live/console-provider";
import { useLive } from "../live/queries";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { TextLink } from "../ui/link";
import { ErrorNotice } from "../ui/notice";
import { Empty } from "../ui/page";
import { RelativeTime } from "../ui/time";
import { AlertUndo } from "../undo/alert-undo";

const PLACES: Partial<Record<AlertRow["type"], [href: string, label: string]>> = {
  "staged.backlog": ["/staged", "Review them"],
  "files.changed": ["/staged/versions?outside=1", "See what changed"],
  "mirror.failing": ["/staged/versions", "See the mirror"],
  "allowlist.returned": ["/allowlist", "Review the allowlist"],
  "posture.loosened": ["/agents", "See what loosened"],
  "grant.observe_report_ready": ["/allowlist/observe", "Read the report"],
  "audit.tampering_found": ["/history/log", "See the log"],
  "audit.restarted": ["/history/log", "See the log"],
  "audit.witness_failing": ["/history/log", "See the log"],
  "gap.gate_silent": ["/history/gaps", "See the gaps"],
  "gap.ran_undecided": ["/history/gaps", "See the gaps"],
};

type Subject = Pick<AlertRow, "type" | "actionId" | "incidentId">;

function placeOf({ type, actionId, incidentId }: Subject): [href?: string, label?: string] {
  if (incidentId) return [`/incidents/${incidentId}`, "Open the incident"];
  return actionId ? [`/actions/${actionId}`, "Open the action"] : (PLACES[type] ?? []);
}

function AlertLink(subject: Subject): ReactNode {
  const [href, label] = placeOf(subject);
  return href && <TextLink href={href}>{label}</TextLink>;
}

export function Alerts({ initial }: { initial: AlertRow[] }): ReactNode {
  const alerts = useLive("alerts", initial);
  const { may } = useConsole();
  const acknowledging = useAct(acknowledge);
  if (alerts.length === 0) {
    return (
      <Empty icon={BellOff} title="No alerts">
        <p>
          If an agent runs something other than what was released, or tries to approve itself, it stays here
          until someone acknowledges it.
        </p>
      </Empty>
    );
  }
  return (
    <div className="grid grid-cols-1 gap-3">
      <ErrorNotice message={acknowledging.error} />
      <ul className="panel divide-y">
        {alerts.map(({ id, at, message, occurrences, undoable, ...subject }) => (
          <li key={id} className="flex flex-wrap items-center justify-end gap-3 p-4">
            <div className="flex grow basis-64 gap-3">
              <ShieldAlert aria-hidden className="mt-0.5 size-4 shrink-0 text-danger" />
              <div>
                <p className="font-medium">{message}</p>
                <p className="flex flex-wrap gap-x-3 text-muted">
                  <RelativeTime at={at} />
                  {occurrences > 1 && <span>the latest of {occurrences} since then</span>}
                  <AlertLink {...subject} />
                </p>
              </div>
            </div>
            <AlertUndo action={undoable} />
            {may("decide") && (
              <Button size="small" disabled={acknowledging.pending} onClick={() => acknowledging.run(id)}>
                Acknowledge
              </Button>
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}
