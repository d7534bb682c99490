import { bearerToken, idempotencyKey, jsonBody } from "@/app/api/_http/request";
import { respond } from "@/app/api/_http/respond";
import { proposeAction } from "@/lib/features/gate/propose";
import { recallOrAuthenticate } from "@/lib/services/auth/tokens";

export function POST(request: Request): Promise<Response> {
  return respond(async () => {
    const agent = await recallOrAuthenticate(bearerToken(request));
    return proposeAction(agent, await jsonBody(request), idempotencyKey(request));
  });
}
