"use client";

import { Check, Hand, Hourglass, Minus, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { retry } from "@/app/_actions/incidents";
import type { StepView } from "@/lib/features/incidents/read";
import { useAct } from "../live/use-act";
import { Badge, type Look } from "../ui/badge";
import { Button } from "../ui/button";
import { TextLink } from "../ui/link";
import { ErrorNotice } from "../ui/notice";
import { RelativeTime } from "../ui/time";
import { type OfIncident, useMayAct } from "./parts";

const LOOKS: Record<StepView["status"], Look> = {
  waiting: { label: "Waiting", tone: "info", icon: Hourglass },
  done: { label: "Done", tone: "good", icon: Check },
  left: { label: "Left", tone: "neutral", icon: Minus },
  failed: { label: "Failed", tone: "danger", icon: TriangleAlert },
  manual: { label: "Manual", tone: "warn", icon: Hand },
};

function retryLabel({ kind, status, liftId }: StepView): string | undefined {
  if (kind === "roll_back" || liftId) return undefined;
  if (status === "failed" || status === "manual") return "Try again";
  return kind === "find_loads" && status === "done" ? "Search again" : undefined;
}

function StepItem({ incident, step }: OfIncident & { step: StepView }): ReactNode {
  const retrying = useAct(retry);
  const mayAct = useMayAct(incident);
  const { title, agent, note, byHand, actionId, at, status, liftId } = step;
  const isLifted = incident.steps.some((other) => other.id === liftId && other.status === "done");
  const look = isLifted ? { ...LOOKS.left, label: "Put back" } : LOOKS[status];
  const again = mayAct && retryLabel(step);
  return (
    <li className="grid grid-cols-1 gap-1.5 px-4 py-2.5">
      <div className="flex items-start justify-between gap-3">
        <div className="min-w-0">
          <p className="font-medium">{title}</p>
          <p className="text-xs text-muted">
            {agent ?? "Every agent"} · <RelativeTime at={at} />
            {actionId && (
              <>
                {" · "}
                <TextLink href={`/actions/${actionId}`}>the change</TextLink>
              </>
            )}
            {note && !byHand && ` · ${note}`}
          </p>
        </div>
        <Badge {...look} />
      </div>
      {byHand && (
        <>
          <p>{note}</p>
          <p className="text-muted">By hand: {byHand}</p>
        </>
      )}
      {again && (
        <Button
          size="small"
          className="justify-self-start"
          disabled={retrying.pending}
          onClick={() => retrying.run(incident.id, step.id)}
        >
          {again}
        </Button>
      )}
      <ErrorNotice message={retrying.error} />
    </li>
  );
}

export function StepList({ incident, steps }: OfIncident & { steps: StepView[] }): ReactNode {
  if (steps.length === 0) return null;
  return (
    <ul className="panel divide-y">
      {steps.map((step) => (
        <StepItem key={step.id} incident={incident} step={step} />
      ))}
    </ul>
  );
}
