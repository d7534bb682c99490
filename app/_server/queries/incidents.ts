import { assessIncident, readEvidence } from "@/lib/features/incidents/assess";
import { listIncidents, readIncident } from "@/lib/features/incidents/read";
import type { Actor } from "@/lib/services/auth/actor";
import type { Queries, QueryParams } from "./query";

export const INCIDENTS_QUERIES = {
  incidents: listIncidents,
  incident: (actor: Actor, { id = "" }: QueryParams) => readIncident(actor, id),
  incidentAssessment: (actor: Actor, { id = "" }: QueryParams) => assessIncident(actor, id),
  incidentFile: readEvidence,
} satisfies Queries;
