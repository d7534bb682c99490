import type { Metadata } from "next";
import { idPage } from "@/app/_server/id-page";
import { IncidentScreen } from "@/components/incidents/incident-screen";
import { readIncident } from "@/lib/features/incidents/read";

export const metadata: Metadata = { title: "Incident" };

export default idPage("/incidents", readIncident, IncidentScreen);
