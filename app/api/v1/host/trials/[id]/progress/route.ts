import { jsonBody, withToken } from "@/app/api/_http/request";
import { noteTrialProgress } from "@/lib/features/trials/lane";

export const POST = withToken(async ({ actor, request, id }) =>
  noteTrialProgress(actor, id, await jsonBody(request)),
);
