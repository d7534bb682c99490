"use client";

import { ShieldBan } from "lucide-react";
import type { ReactNode } from "react";
import { quarantine } from "@/app/_actions/incidents";
import { isQuarantine } from "@/lib/core/incidents/steps";
import { countOf, inWords } from "@/lib/core/text/words";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { Disclosure } from "../ui/disclosure";
import { ErrorNotice, Notice } from "../ui/notice";
import { Section } from "../ui/page";
import { EmptyPanel, EvidenceFile, type OfAssessedIncident, type OfIncident, Part, useMayAct } from "./parts";
import { SessionList } from "./sessions";
import { StepList } from "./step-list";

function Evidence({ incident: { id, evidence } }: OfIncident): ReactNode {
  return (
    <div className="panel">
      <Disclosure
        row={
          <span>
            <span className="font-medium">Evidence kept:</span> {countOf(evidence.files.length, "file")} and{" "}
            {countOf(evidence.versions, "version")}
          </span>
        }
      >
        <p className="text-muted">The skill, config and jobs as they were when this incident was opened.</p>
        <div className="panel divide-y">
          {evidence.files.map(({ agent, path }, index) => (
            <Disclosure
              key={index}
              row={
                <span className="min-w-0">
                  <code className="text-[13px]">{path}</code>{" "}
                  <span className="text-xs text-muted">{agent}</span>
                </span>
              }
            >
              <EvidenceFile id={id} file={String(index)} />
            </Disclosure>
          ))}
        </div>
      </Disclosure>
    </div>
  );
}

export function Contain({ incident, assessment }: OfAssessedIncident): ReactNode {
  const quarantining = useAct(quarantine);
  const { id, missing, unreadJobs, closedAt } = incident;
  const steps = incident.steps.filter(({ kind, lifts }) => isQuarantine(kind) && !lifts);
  const offers =
    useMayAct(incident) &&
    (missing.length > 0 || steps.some(({ liftId, status }) => liftId || status === "failed"));
  const live = assessment?.sessions.filter((session) => session.live);
  return (
    <Section title="1. Contain">
      <Evidence incident={incident} />
      <StepList incident={incident} steps={steps} />
      {missing.length > 0 && (
        <div className="panel grid grid-cols-1 gap-2 p-4">
          <p className="font-medium">
            {steps.length > 0 ? "Not covered yet. Quarantine again to:" : "A quarantine will:"}
          </p>
          <ul className="grid list-disc gap-1 pl-5">
            {missing.map(({ title, agent }, index) => (
              <li key={index}>
                {title} <span className="block text-xs text-muted">{agent ?? "Every agent"}</span>
              </li>
            ))}
          </ul>
        </div>
      )}
      {unreadJobs.length > 0 && (
        <Notice tone="warn">
          The cron jobs of {inWords(unreadJobs)} could not be read. Look for the skill with hermes cron list.
        </Notice>
      )}
      {offers && (
        <Button
          look={missing.length > 0 ? "danger" : "plain"}
          size="thumb"
          className="sm:justify-self-start"
          disabled={quarantining.pending}
          onClick={() => quarantining.run(id)}
        >
          <ShieldBan aria-hidden />
          {steps.length > 0 ? "Quarantine again" : "Quarantine"}
        </Button>
      )}
      <ErrorNotice message={quarantining.error} />
      {live && !closedAt && (
        <Part title="Live sessions that still hold it">
          {live.length === 0 ? (
            <EmptyPanel>
              {assessment?.limits.length
                ? "None was found, but the search was not complete."
                : "No session that loaded it has been active lately."}{" "}
              A chat that is taken up again still has its text.
            </EmptyPanel>
          ) : (
            <>
              <p className="text-muted">
                A quarantine cannot take the text out of these. End them, or freeze their agent.
              </p>
              <SessionList sessions={live} />
            </>
          )}
        </Part>
      )}
    </Section>
  );
}
