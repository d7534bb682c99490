import { z } from "zod";
import { incidentRecordSchema, incidentSchema } from "../incidents";
import type { Operation } from "./operation";

export const INCIDENT_OPERATIONS: Operation[] = [
  {
    id: "listIncidents",
    method: "get",
    path: "/incidents",
    caller: "auditor",
    summary: "List incidents, newest first.",
    parameters: [
      { name: "state", in: "query", description: "Both unless given.", schema: { enum: ["open", "closed"] } },
      {
        name: "cursor",
        in: "query",
        description: "The `next` of the page before.",
        schema: { type: "string" },
      },
    ],
    reply: z.object({ items: z.array(incidentSchema), next: z.string().nullable() }),
  },
  {
    id: "exportIncident",
    method: "get",
    path: "/incidents/{id}/export",
    caller: "auditor",
    summary: "Export an incident's record. The export is itself recorded.",
    reply: incidentRecordSchema,
  },
];
