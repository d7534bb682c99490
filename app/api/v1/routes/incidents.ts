import { incidentRecordSchema, incidentSchema } from "@/lib/core/api/incidents";
import { exportIncident } from "@/lib/features/incidents/export";
import { listIncidents } from "@/lib/features/incidents/read";
import { CURSOR_PARAMETER, pageSchema, type Route } from "../declare";

export const INCIDENTS_ROUTES: Route[] = [
  {
    id: "listIncidents",
    method: "get",
    path: "/incidents",
    caller: "auditor",
    summary: "List incidents, newest first.",
    parameters: [
      { name: "state", in: "query", description: "Both unless given.", schema: { enum: ["open", "closed"] } },
      CURSOR_PARAMETER,
    ],
    reply: pageSchema(incidentSchema),
    handle: ({ actor, query }) =>
      listIncidents(actor, { state: query().state ?? null, cursor: query().cursor ?? null }),
  },
  {
    id: "exportIncident",
    method: "get",
    path: "/incidents/{id}/export",
    caller: "auditor",
    summary: "Export an incident's record. The export is itself recorded.",
    reply: incidentRecordSchema,
    handle: ({ actor, id }) => exportIncident(actor, id),
  },
];
