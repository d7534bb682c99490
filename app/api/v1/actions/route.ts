import { bearerToken, callBody, idempotencyKey } from "@/app/api/_http/request";
import { respond } from "@/app/api/_http/respond";
import { proposeObserved } from "@/lib/features/monitoring/observed-proposal";
import { recallOrAuthenticate } from "@/lib/services/auth/tokens";

export function POST(request: Request): Promise<Response> {
  return respond(async () => {
    const agent = await recallOrAuthenticate(bearerToken(request));
    const traceparent = request.headers.get("traceparent");
    return proposeObserved(agent, await callBody(request), idempotencyKey(request), traceparent);
  });
}
