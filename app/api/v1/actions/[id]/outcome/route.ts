import { jsonBody, withToken } from "@/app/api/_http/request";
import { settleAction } from "@/lib/features/gate/settle";

export const POST = withToken(async ({ actor, request, id }) =>
  settleAction(actor, id, await jsonBody(request, { allowBrokenText: true })),
);
