import { jsonBody, withToken } from "@/app/api/_http/request";
import { finishTrial } from "@/lib/features/trials/lane";

export const POST = withToken(async ({ actor, request, id }) =>
  finishTrial(actor, id, await jsonBody(request)),
);
