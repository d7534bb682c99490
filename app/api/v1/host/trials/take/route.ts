import { jsonBody, withToken } from "@/app/api/_http/request";
import { takeTrial } from "@/lib/features/trials/lane";

export const POST = withToken(async ({ actor, request }) =>
  takeTrial(actor, await jsonBody(request), request.signal),
);
