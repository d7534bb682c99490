import { jsonBody, withToken } from "@/app/api/_http/request";
import { createToken } from "@/lib/features/tokens/create";

export const POST = withToken(async ({ actor, request }) => createToken(actor, await jsonBody(request)));
