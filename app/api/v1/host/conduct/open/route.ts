import { jsonBody, withToken } from "@/app/api/_http/request";
import { openFeed } from "@/lib/features/conduct/open";

export const POST = withToken(async ({ actor, request }) => openFeed(actor, await jsonBody(request)));
