import { jsonBody, withToken } from "@/app/api/_http/request";
import { finishJob } from "@/lib/features/hosts/jobs";

export const POST = withToken(async ({ actor, request, id }) =>
  finishJob(actor, id, await jsonBody(request)),
);
