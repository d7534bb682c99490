"use client";

import type { ReactNode } from "react";
import { type IncidentAssessment, type SeenCall } from "@/lib/core/api/incidents";
import type { IncidentView } from "@/lib/features/incidents/read";
import { useConsole } from "../live/console-provider";
import { READ_ONCE, useRead } from "../live/queries";
import { FileDiff } from "../staged/file-diff";
import { Link } from "../ui/link";
import { ErrorNotice } from "../ui/notice";
import { useHydrated } from "../ui/use-hydrated";

export interface OfIncident {
  incident: IncidentView;
}

/** The assessment is read apart, and comes later. */
export type OfAssessedIncident = OfIncident & { assessment?: IncidentAssessment };

/** Whether this person can work on the incident, and the page is ready for that. */
export function useMayAct({ closedAt }: IncidentView): boolean {
  const { may } = useConsole();
  return useHydrated() && may("secure") && !closedAt;
}

export function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div role="group" aria-label={title} className="grid grid-cols-1 gap-2">
      <h3 className="mt-1 font-medium">{title}</h3>
      {children}
    </div>
  );
}

export function EmptyPanel({ children }: { children: ReactNode }): ReactNode {
  return <p className="panel px-4 py-3 text-muted">{children}</p>;
}

export function CallLink({ call }: { call: SeenCall }): ReactNode {
  return (
    <Link href={`/actions/${call.id}`} className="link min-w-0 py-0.5">
      {call.headline}
    </Link>
  );
}

/** A version's diff, or a file as it was kept. */
export function EvidenceFile({ id, file }: { id: string; file: string }): ReactNode {
  const { data, error } = useRead("incidentFile", { id, file }, READ_ONCE);
  if (error) return <ErrorNotice message={error.message} />;
  if (data && data !== "withheld") return <FileDiff file={data} />;
  const why = data
    ? "Only a security lead sees a config."
    : "This content was never sent, or retention removed it before the incident was opened.";
  return <p className="text-muted">{data === undefined ? "Loading…" : why}</p>;
}
