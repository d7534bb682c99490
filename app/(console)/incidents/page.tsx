import type { Metadata } from "next";
import type { ReactNode } from "react";
import { queryOf, type PageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { IncidentsScreen } from "@/components/incidents/incidents-screen";
import { listIncidents } from "@/lib/features/incidents/read";

export const metadata: Metadata = { title: "Incidents" };

export default async function IncidentsPage(props: PageProps): Promise<ReactNode> {
  const person = await personOrSignIn("/incidents");
  const { state, cursor } = await queryOf(props);
  const filter = { ...((state === "open" || state === "closed") && { state }), ...(cursor && { cursor }) };
  return <IncidentsScreen initial={await listIncidents(person, filter)} filter={filter} />;
}
