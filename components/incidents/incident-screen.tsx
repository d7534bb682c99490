"use client";

import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { exportRecord } from "@/app/_actions/incidents";
import { canExport } from "@/lib/core/api/audit-roles";
import type { IncidentAssessment } from "@/lib/core/api/incidents";
import { isQuarantine } from "@/lib/core/incidents/steps";
import { countOf, inWords } from "@/lib/core/text/words";
import type { IncidentView } from "@/lib/features/incidents/read";
import { saveJson } from "../audit/save-file";
import { GoingThroughCalls } from "../grants/loading";
import { useConsole } from "../live/console-provider";
import { useLive, useRead } from "../live/queries";
import { useAct } from "../live/use-act";
import { BackLink } from "../ui/back-link";
import { Badge, type Tone } from "../ui/badge";
import { Button } from "../ui/button";
import { ErrorNotice, Notice } from "../ui/notice";
import { PageHeader, Section } from "../ui/page";
import { ExactTime, RelativeTime } from "../ui/time";
import { useHydrated } from "../ui/use-hydrated";
import { ChangeList } from "./changes";
import { Contain } from "./contain";
import { type OfIncident, Part, EmptyPanel } from "./parts";
import { Review } from "./review";
import { RollBack } from "./roll-back";
import { SessionList } from "./sessions";
import { StepList } from "./step-list";

/** It reads many calls, and any change on the console reads it again anyway. */
const ASSESS_MS = 30_000;

function standingOf({ closedAt, steps, missing, unreadJobs }: IncidentView): [string, Tone] {
  const contained = steps.filter(({ kind, lifts }) => isQuarantine(kind) && !lifts);
  const open = contained.filter(({ status }) => status === "failed" || status === "manual").length;
  if (closedAt) return ["Closed", "neutral"];
  if (contained.length === 0) return ["Not contained", "danger"];
  if (contained.some(({ liftId }) => liftId)) return ["Being put back", "info"];
  if (open + missing.length + unreadJobs.length > 0)
    return [`${countOf(open + missing.length + unreadJobs.length, "step")} to see to`, "warn"];
  return contained.some(({ status }) => status === "waiting")
    ? ["Containing", "info"]
    : ["Contained", "good"];
}

function Assess({ incident, assessment }: OfIncident & { assessment: IncidentAssessment }): ReactNode {
  const { changes, sessions, limits } = assessment;
  return (
    <>
      <Part title="Its changes">
        <ChangeList incident={incident} changes={changes} />
      </Part>
      <Part title="Sessions that loaded it since">
        <p className="text-muted">
          {Date.parse(incident.since) > 0 ? (
            <>
              Counted from <ExactTime at={incident.since} />, just before it was last seen unchanged.
            </>
          ) : (
            "Nothing says when it went bad, so every session counts."
          )}
        </p>
        {sessions.length > 0 ? (
          <SessionList sessions={sessions} />
        ) : (
          <EmptyPanel>
            {limits.length > 0
              ? "None was found, but the search was not complete."
              : "No session is known to have loaded it."}
          </EmptyPanel>
        )}
        {limits.length > 0 && (
          <Notice tone="warn">
            {limits.map((limit) => (
              <span key={limit} className="block not-first:mt-1.5">
                {limit}
              </span>
            ))}
          </Notice>
        )}
        <StepList incident={incident} steps={incident.steps.filter(({ kind }) => kind === "find_loads")} />
      </Part>
    </>
  );
}

export function IncidentScreen({ initial }: { initial: IncidentView }): ReactNode {
  const { id } = initial;
  const incident = useLive("incident", initial, { id });
  const { data: assessment, error } = useRead("incidentAssessment", { id }, { refetchInterval: ASSESS_MS });
  const { me } = useConsole();
  const exporting = useAct(exportRecord, (record) => saveJson(`incident-${id}.json`, record));
  const isReady = useHydrated() && !exporting.pending;
  const { skill, agents, openedAt, openedBy, closedAt, closedBy } = incident;
  const [standing, tone] = standingOf(incident);
  return (
    <>
      <BackLink href="/incidents">Incidents</BackLink>
      <PageHeader
        title={skill}
        action={
          canExport(me.role) && (
            <Button size="small" disabled={!isReady} onClick={() => exporting.run(id)}>
              <Download aria-hidden />
              Export the record
            </Button>
          )
        }
      />
      <div className="-mt-2 flex flex-wrap items-center gap-x-3 gap-y-1.5 text-muted">
        <span role="status" className="flex">
          <Badge tone={tone}>{standing}</Badge>
        </span>
        <p className="min-w-0">
          A skill of {inWords(agents)}. Opened <RelativeTime at={openedAt} /> by {openedBy}
          {closedAt && (
            <>
              , closed <RelativeTime at={closedAt} /> by {closedBy}
            </>
          )}
          .
        </p>
        <ErrorNotice message={exporting.error} />
      </div>
      <Contain incident={incident} assessment={assessment} />
      <Section title="2. Assess">
        {assessment ? (
          <Assess incident={incident} assessment={assessment} />
        ) : (
          !error && <GoingThroughCalls />
        )}
        <ErrorNotice message={error?.message} />
      </Section>
      <RollBack incident={incident} assessment={assessment} />
      <Review incident={incident} />
    </>
  );
}
