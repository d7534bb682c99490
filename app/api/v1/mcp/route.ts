import { callBody, withToken } from "@/app/api/_http/request";
import { serveMcp } from "@/lib/features/dispatch/serve";

export const POST = withToken(async ({ actor, request }) =>
  serveMcp(actor, request, await callBody(request)),
);
