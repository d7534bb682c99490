import { jsonBody, withToken } from "@/app/api/_http/request";
import { decideAction } from "@/lib/features/gate/decide";

export const POST = withToken(async ({ actor, request, id }) =>
  decideAction(actor, id, await jsonBody(request)),
);
