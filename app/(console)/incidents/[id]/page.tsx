import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/not-found";
import type { IdPageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { IncidentScreen } from "@/components/incidents/incident-screen";
import { readIncident } from "@/lib/features/incidents/read";

export const metadata: Metadata = { title: "Incident" };

export default async function IncidentPage({ params }: IdPageProps): Promise<ReactNode> {
  const { id } = await params;
  const incident = await orNotFound(readIncident(await personOrSignIn(`/incidents/${id}`), id));
  return <IncidentScreen key={id} initial={incident} />;
}
