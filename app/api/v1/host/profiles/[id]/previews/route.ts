import { jsonBody, withToken } from "@/app/api/_http/request";
import { receivePreviews } from "@/lib/features/staged/receive";

export const POST = withToken(async ({ actor, request, id }) =>
  receivePreviews(actor, id, await jsonBody(request)),
);
