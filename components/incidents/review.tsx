"use client";

import { useState, type ReactNode } from "react";
import { lift } from "@/app/_actions/incidents";
import { isQuarantine } from "@/lib/core/incidents/steps";
import type { StepView } from "@/lib/features/incidents/read";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { ErrorNotice } from "../ui/notice";
import { Section } from "../ui/page";
import { type OfIncident, Part, EmptyPanel, useMayAct } from "./parts";
import { ReviewForm, verdictOf } from "./review-form";
import { CloseSheet, LiftSheet } from "./review-sheets";
import { StepList } from "./step-list";

function Recorded({ incident: { cause, canary } }: OfIncident): ReactNode {
  if (!cause) return <EmptyPanel>No review has been recorded.</EmptyPanel>;
  return (
    <dl className="panel grid grid-cols-1 p-4">
      <dt className="text-xs text-muted">Cause</dt>
      <dd className="mb-3 whitespace-pre-wrap">{cause}</dd>
      <dt className="text-xs text-muted">Canary result{canary?.trialId === null && ", as typed in"}</dt>
      <dd>{canary ? `${verdictOf(canary)}. ${canary.summary}` : "Not run"}</dd>
    </dl>
  );
}

function PausedJobs({ incident, jobs }: OfIncident & { jobs: StepView[] }): ReactNode {
  const resuming = useAct(lift);
  const isBusy =
    resuming.pending ||
    incident.steps.some(({ kind, lifts, status }) => kind === "pause_job" && lifts && status === "waiting");
  return (
    <Part title="Jobs to resume, one at a time">
      <ul className="panel divide-y">
        {jobs.map(({ id, label, agent }) => (
          <li key={id} className="flex items-center justify-between gap-3 px-4 py-2.5">
            <span className="min-w-0">
              {label} <span className="text-xs text-muted">{agent}</span>
            </span>
            <Button
              size="small"
              aria-label={`Resume ${label}`}
              disabled={isBusy}
              onClick={() => resuming.run(incident.id, [id])}
            >
              Resume
            </Button>
          </li>
        ))}
      </ul>
      <ErrorNotice message={resuming.error} />
    </Part>
  );
}

export function Review({ incident }: OfIncident): ReactNode {
  const mayAct = useMayAct(incident);
  const [doing, setDoing] = useState<"editing" | "lifting" | "closing">();
  const stop = (): void => setDoing(undefined);
  // The saved review can show, and a sheet be opened, before the form hears that it is done.
  const stopEditing = (): void => setDoing((now) => (now === "editing" ? undefined : now));
  const standing = incident.steps.filter(
    ({ kind, lifts, liftId }) => isQuarantine(kind) && !lifts && !liftId,
  );
  const settings = standing.filter(({ kind }) => kind !== "pause_job");
  const jobs = standing.filter(({ kind, changed }) => kind === "pause_job" && changed);
  const isEditing = mayAct && (doing === "editing" || !incident.cause);
  return (
    <Section title="4. Review">
      {isEditing ? <ReviewForm incident={incident} onDone={stopEditing} /> : <Recorded incident={incident} />}
      <StepList incident={incident} steps={incident.steps.filter(({ lifts }) => lifts)} />
      {mayAct && jobs.length > 0 && <PausedJobs incident={incident} jobs={jobs} />}
      {mayAct && (
        <div className="flex flex-wrap gap-2">
          {!isEditing && <Button onClick={() => setDoing("editing")}>Edit the review</Button>}
          {settings.length > 0 && <Button onClick={() => setDoing("lifting")}>Put settings back</Button>}
          {incident.cause && <Button onClick={() => setDoing("closing")}>Close the incident</Button>}
        </div>
      )}
      {doing === "lifting" && <LiftSheet incident={incident} steps={settings} onClose={stop} />}
      {doing === "closing" && <CloseSheet incident={incident} onClose={stop} />}
    </Section>
  );
}
