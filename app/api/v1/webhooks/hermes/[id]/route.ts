import type { Handler } from "@/app/api/_http/request";
import { respond } from "@/app/api/_http/respond";
import { readRequest } from "@/lib/core/http/read-body";
import { LIMITS } from "@/lib/core/limits";
import { receiveWebhook } from "@/lib/features/hermes-events/receive";

export const POST: Handler = (request, { params }) =>
  respond(async () =>
    receiveWebhook(
      (await params).id ?? "",
      await readRequest(request, LIMITS.requestBytes),
      request.headers.get("x-hermes-signature-256"),
    ),
  );
