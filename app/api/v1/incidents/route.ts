import { queryParameter, withToken } from "@/app/api/_http/request";
import { listIncidents } from "@/lib/features/incidents/read";

export const GET = withToken(({ actor, request }) =>
  listIncidents(actor, {
    state: queryParameter(request, "state"),
    cursor: queryParameter(request, "cursor"),
  }),
);
