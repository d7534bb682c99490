import { jsonBody, withToken } from "@/app/api/_http/request";
import { describeSelf, reportOnSelf } from "@/lib/features/agents/report";

export const GET = withToken(async ({ actor }) => describeSelf(actor));

export const PATCH = withToken(async ({ actor, request }) => reportOnSelf(actor, await jsonBody(request)));
