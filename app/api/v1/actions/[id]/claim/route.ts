import { callBody, idempotencyKey, withToken } from "@/app/api/_http/request";
import { claimAction } from "@/lib/features/gate/claim";

export const POST = withToken(async ({ actor, request, id }) =>
  claimAction(actor, id, await callBody(request), idempotencyKey(request)),
);
