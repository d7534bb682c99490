import { jsonBody, withToken } from "@/app/api/_http/request";
import { receiveContents } from "@/lib/features/hosts/report";

export const POST = withToken(async ({ actor, request }) => receiveContents(actor, await jsonBody(request)));
