import { jsonBody, withToken } from "@/app/api/_http/request";
import { receiveConduct } from "@/lib/features/conduct/receive";

export const POST = withToken(async ({ actor, request }) => receiveConduct(actor, await jsonBody(request)));
