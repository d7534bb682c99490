import { z } from "zod";
import { exportResponse } from "@/app/api/_http/history-export";
import { actionFilterSchema, exportSchema, historyRowSchema } from "@/lib/core/api/history";
import { hermesReportSchema } from "@/lib/core/history/hermes-report";
import { readRequest } from "@/lib/core/http/read-body";
import { LIMITS } from "@/lib/core/limits";
import { receivePluginEvent, receiveWebhook } from "@/lib/features/hermes-events/receive";
import { listHistory } from "@/lib/features/history/list";
import { pageSchema, type Route, textParameter } from "../declare";

function inQuery(shape: Record<string, z.ZodType>): NonNullable<Route["parameters"]> {
  return Object.entries(shape).map(([name, field]) => {
    const { $schema: _dialect, description = "", ...schema } = z.toJSONSchema(field, { io: "input" });
    return { name, in: "query", description, schema };
  });
}

const { cursor: _cursor, ...actionFilters } = actionFilterSchema.shape;
const received = z.object({ duplicate: z.boolean().describe("Its `delivery_id` had come before.") });
const BAD_FILTER = { 400: "A filter is unknown, or its value is wrong." };

export const HISTORY_ROUTES: Route[] = [
  {
    id: "listHistory",
    method: "get",
    path: "/history",
    caller: "auditor",
    summary: "List actions, newest first.",
    parameters: inQuery(actionFilterSchema.shape),
    reply: pageSchema(historyRowSchema),
    errors: BAD_FILTER,
    handle: ({ actor, query }) => listHistory(actor, query()),
  },
  {
    id: "exportHistory",
    method: "get",
    path: "/history/export",
    mediaTypes: ["text/csv", "application/jsonl"],
    caller: "auditor",
    summary: "Stream every row of a filter. Events also take `type`, and rollbacks `status`.",
    parameters: inQuery({ ...exportSchema.shape, ...actionFilters }),
    reply: z.string().describe("CSV or JSON Lines, as `format` asks."),
    errors: BAD_FILTER,
    handle: ({ actor, request }) => exportResponse(actor, request),
  },
  {
    id: "reportHermesEvent",
    method: "post",
    path: "/agent/events",
    caller: "agent",
    summary: "Report an answer to Hermes's own prompt, or a call that ran without the gate being asked.",
    body: hermesReportSchema,
    reply: received,
    read: { allowBrokenText: true },
    handle: ({ actor, body }) => receivePluginEvent(actor, body),
  },
  {
    id: "receiveHermesWebhook",
    method: "post",
    path: "/webhooks/hermes/{id}",
    caller: "anyone",
    summary: "Receive an outbound webhook of Hermes. The id is the agent's.",
    parameters: [
      textParameter(
        "header",
        "X-Hermes-Signature-256",
        "`sha256=` and the hex HMAC of the raw body, under the agent's webhook secret.",
      ),
    ],
    body: hermesReportSchema,
    reply: received,
    errors: { 401: "No signature, a wrong one, or an agent with no live token." },
    read: "raw",
    handle: async ({ id, request }) =>
      receiveWebhook(
        id,
        await readRequest(request, LIMITS.requestBytes),
        request.headers.get("x-hermes-signature-256"),
      ),
  },
];
