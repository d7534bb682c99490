"use client";

import type { ReactNode } from "react";
import { close, lift } from "@/app/_actions/incidents";
import type { StepView } from "@/lib/features/incidents/read";
import { ActButton } from "../live/act-button";
import { useAct } from "../live/use-act";
import { Form } from "../ui/form";
import { Notice } from "../ui/notice";
import { Sheet } from "../ui/sheet";
import type { OfIncident } from "./parts";

type Props = OfIncident & { onClose(): void };

export function LiftSheet({ incident, steps, onClose }: Props & { steps: StepView[] }): ReactNode {
  const lifting = useAct(lift, onClose);
  const isRestored = incident.steps.some(({ kind, status }) => kind === "roll_back" && status === "done");
  return (
    <Sheet title="Put the settings back?" onClose={onClose}>
      {!isRestored && <Notice tone="warn">The skill has not been rolled back here.</Notice>}
      {!incident.canary?.passed && <Notice tone="warn">No passing canary result is recorded.</Notice>}
      <Form onSubmit={(chosen) => lifting.run(incident.id, Object.keys(chosen))}>
        <p className="text-muted">Clear any that should stay in quarantine.</p>
        <div className="panel divide-y">
          {steps.map(({ id, liftTitle, agent, changed }) => (
            <label key={id} className="flex items-center gap-3 px-3 py-2">
              <input type="checkbox" name={id} defaultChecked className="size-4 shrink-0 accent-ink" />
              <span className="min-w-0">
                {liftTitle}
                <span className="block text-xs text-muted">
                  {agent ?? "Every agent"}
                  {!changed && " · not changed by this incident, so it stays"}
                </span>
              </span>
            </label>
          ))}
        </div>
        <ActButton act={lifting} label="Put back" />
      </Form>
    </Sheet>
  );
}

export function CloseSheet({ incident, onClose }: Props): ReactNode {
  const closing = useAct(close, onClose);
  const lists = {
    "Stays in place, to be undone only by hand": incident.steps.filter(({ changed }) => changed),
    "Not done": incident.steps.filter(({ byHand, liftId }) => byHand && !liftId),
  };
  return (
    <Sheet title="Close this incident?" onClose={onClose}>
      <p className="text-muted">Its record is then fixed, and its steps are no longer watched.</p>
      {Object.entries(lists).map(
        ([heading, steps]) =>
          steps.length > 0 && (
            <div key={heading}>
              <p className="font-medium">{heading}</p>
              <ul className="list-disc pl-5">
                {steps.map(({ id, title, agent }) => (
                  <li key={id}>
                    {title} <span className="text-xs text-muted">{agent}</span>
                  </li>
                ))}
              </ul>
            </div>
          ),
      )}
      <ActButton act={closing} label="Close it" onClick={() => closing.run(incident.id)} />
    </Sheet>
  );
}
